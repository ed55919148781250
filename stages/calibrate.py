"""Fit honest probabilities, the thresholds and conformal sets, on the validation nodes."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json
from gcnpipe.evaluation.calibration import CalibrateParams, Calibration
from gcnpipe.evaluation.decision import Goal
from gcnpipe.graph.part import Part
from gcnpipe.training.params import TrainParams
from gcnpipe.training.scores import Scores


def main() -> None:
    params, training = CalibrateParams.load(), TrainParams.load()
    train, validation = Part.load(layout.SPLIT, "train"), Part.load(layout.SPLIT, "validation")
    goal = Goal.of(train, validation, read_json(layout.PREPARED / "classes.json"), training)
    Calibration.fit(Scores.load(layout.SCORES), validation, params, goal).save(layout.CALIBRATION)


if __name__ == "__main__":
    with exit_on_error():
        main()
