"""What the trained runs say about every node. Reading it needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.data.arrays import Array, chunks, load_arrays, save_arrays
from gcnpipe.tasks.scoring import softmax


@dataclass(frozen=True)
class Predictions:
    logits: Array  # [runs, N, C]
    embeddings: Array  # [N, H] the first run's last hidden layer

    def probabilities(self, nodes: Array | slice = slice(None)) -> Array:
        """The ensemble's class probabilities [n, C], before calibration."""
        runs, size, classes = self.logits.shape
        nodes = np.arange(size)[nodes]
        mean = np.empty((len(nodes), classes), np.float32)
        for rows in chunks(len(nodes), runs * classes):
            mean[rows] = softmax(self.logits[:, nodes[rows]]).mean(0)
        return mean

    def save(self, folder: Path) -> None:
        save_arrays(folder / "scores.npz", logits=self.logits, embeddings=self.embeddings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_arrays(folder / "scores.npz"))
