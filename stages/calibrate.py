"""Fit honest probabilities and conformal sets, on the validation labels alone."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.evaluation.calibration import CalibrateParams, Calibration
from gcnpipe.graph.part import Part
from gcnpipe.training.scores import Scores


def main() -> None:
    params = CalibrateParams.load()
    scores, validation = Scores.load(layout.SCORES), Part.load(layout.SPLIT, "validation")
    Calibration.fit(scores, validation, params).save(layout.CALIBRATION)


if __name__ == "__main__":
    with exit_on_error():
        main()
