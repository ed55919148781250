"""What the earlier stages left behind, which is all that a report draws on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.predictions import Predictions
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.formulas import leading_metric
from gcnpipe.training.params import TrainParams


@dataclass(frozen=True)
class Results:
    params: dict[str, dict[str, Any]]
    training: TrainParams
    ids: pa.ChunkedArray  # [N]
    classes: list[str]
    unlabelled: Array  # [N] bool
    adjacency: sp.csr_array  # normalised
    split: dict[PartName, Examples]
    scores: Predictions
    calibration: Calibration
    embedding_map: EmbeddingMap
    curves: Mapping[str, Array]
    data: dict[str, Any]  # metrics/data.json, and so on
    train: dict[str, Any]
    test: dict[str, Any]
    baselines: dict[str, Any]

    @cached_property
    def validation(self) -> dict[str, float]:
        part = self.split["validation"]
        return self.calibration.score(part.targets, self.scores.probabilities(part.nodes))

    @property
    def metric(self) -> str:
        """The one to lead with: what training aimed at, if both parts can measure it."""
        return leading_metric(self.calibration.metric, self.test, self.validation)

    @property
    def best_baseline(self) -> str:
        return max(self.baselines, key=lambda name: self.baselines[name]["test"][self.metric])

    def probabilities(self, nodes: Array) -> Array:
        """Calibrated class probabilities [n, C]."""
        return self.calibration.apply(self.scores.probabilities(nodes))
