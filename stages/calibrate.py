"""Fit honest probabilities, the thresholds and conformal sets, on the validation nodes."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.training.params import TrainParams


def main() -> None:
    params, training = CalibrateParams.load(), TrainParams.load()
    train, validation = (
        Examples.load(layout.SPLIT, "train"),
        Examples.load(layout.SPLIT, "validation"),
    )
    goal = Goal.of(train, validation, read_json(layout.PREPARED / "classes.json"), training)
    Calibration.fit(Predictions.load(layout.SCORES), validation, params, goal).save(
        layout.CALIBRATION
    )


if __name__ == "__main__":
    with exit_on_error():
        main()
