"""What the earlier stages left behind, which is all that a report draws on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.arrays import Array, chunks
from gcnpipe.evaluation.calibration import Calibration
from gcnpipe.graph.part import Part, PartName
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.training.params import TrainParams
from gcnpipe.training.scores import Scores


@dataclass(frozen=True)
class Results:
    params: dict[str, dict[str, Any]]
    training: TrainParams
    ids: pa.ChunkedArray  # [N]
    classes: list[str]
    unlabelled: Array  # [N] bool
    adjacency: sp.csr_array  # normalised
    split: dict[PartName, Part]
    scores: Scores
    calibration: Calibration
    embedding_map: EmbeddingMap
    curves: Mapping[str, Array]
    data: dict[str, Any]  # metrics/data.json, and so on
    train: dict[str, Any]
    test: dict[str, Any]
    baselines: dict[str, Any]

    @property
    def metric(self) -> str:
        """The one to lead with: what training aimed at, if both parts can measure it."""
        select = self.training.select
        if select in self.test and select in self.train["validation"]:
            return select
        return "balanced_accuracy" if self.training.class_weights == "balanced" else "accuracy"

    def probabilities(self, nodes: Array) -> Array:
        """Calibrated class probabilities [n, C]."""
        calibrated = np.empty((len(nodes), len(self.classes)), np.float32)
        for rows in chunks(len(nodes), self.scores.logits[:, 0].size):
            calibrated[rows] = self.calibration.apply(self.scores.probabilities(nodes[rows]))
        return calibrated
