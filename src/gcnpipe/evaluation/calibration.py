"""Honest confidence: calibrated probabilities, and conformal sets that hold the true class."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.params import Section
from gcnpipe.core.scoring import softmax
from gcnpipe.graph.part import Part
from gcnpipe.training.scores import Scores

FORMAT = 1


class CalibrateParams(Section, frozen=True):
    section: ClassVar[str] = "calibrate"

    coverage: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.9


@dataclass(frozen=True)
class Calibration:
    temperature: float
    threshold: float
    coverage: float

    @classmethod
    def fit(cls, scores: Scores, validation: Part, params: CalibrateParams) -> Self:
        probabilities = scores.probabilities(validation.nodes)
        truth = np.arange(len(validation)), validation.labels
        grid = np.geomspace(0.1, 10, 81).tolist()
        tried = {t: cls(t, 0, 0).apply(probabilities)[truth] for t in grid}
        best = max(tried, key=lambda t: np.log(tried[t] + 1e-30).sum())
        rank = int((len(validation) + 1) * (1 - params.coverage))
        return cls(best, float(np.r_[0, np.sort(tried[best])][rank]), params.coverage)

    def apply(self, probabilities: Array) -> Array:
        """Calibrated probabilities [n, C], with the same most likely class."""
        return softmax(np.log(probabilities + 1e-30) / self.temperature)

    def sets(self, calibrated: Array) -> Array:
        """Which classes are in each node's set [n, C]. The predicted class always is."""
        return calibrated >= np.minimum(self.threshold, calibrated.max(1, keepdims=True))

    def save(self, path: Path) -> None:
        write_json(path, {"format": FORMAT, **asdict(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        saved = read_json(path)
        if saved.pop("format") != FORMAT:
            raise UserError(f"{path} is from another version of gcnpipe. Train again.")
        return cls(**saved)
