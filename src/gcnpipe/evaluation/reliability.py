"""How well confidence matches the share of predictions that turn out right."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gcnpipe.core.arrays import Array

BINS = 15  # of equal width, as in Guo et al. (2017)


@dataclass(frozen=True)
class Reliability:
    """Nodes binned by the probability of their predicted class. Empty bins are left out."""

    confidence: Array  # each bin's mean
    accuracy: Array
    nodes: Array

    @classmethod
    def of(cls, labels: Array, probabilities: Array) -> Self:
        confidence, right = probabilities.max(1), probabilities.argmax(1) == labels
        edges = np.arange(1, BINS) / BINS
        _, bins, nodes = np.unique(
            np.digitize(confidence, edges), return_inverse=True, return_counts=True
        )
        return cls(np.bincount(bins, confidence) / nodes, np.bincount(bins, right) / nodes, nodes)

    @property
    def error(self) -> float:
        """Expected calibration error: the gap between confidence and accuracy, per node."""
        return float(np.average(abs(self.confidence - self.accuracy), weights=self.nodes))
