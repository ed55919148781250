"""Fit honest probabilities, thresholds and conformal sets or intervals, on the validation nodes."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.task import Task, save_target
from gcnpipe.training.params import TrainParams


def main() -> None:
    params, objective = CalibrateParams.load(), TrainParams.load().objective
    task, predictions = Task.load(layout.PREPARED), Predictions.load(layout.SCORES)
    train, validation = (Examples.load(layout.SPLIT, name) for name in ("train", "validation"))

    target = steps.calibrate(task, predictions, train, validation, objective, params)

    save_target(layout.CALIBRATION, target)


if __name__ == "__main__":
    with exit_on_error():
        main()
