"""What the trained runs say about every node. Reading it needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gcnpipe.core.arrays import Array, load_arrays, save_arrays
from gcnpipe.core.scoring import softmax


@dataclass(frozen=True)
class Scores:
    logits: Array  # [runs, N, C]
    embeddings: Array  # [N, H] the first run's last hidden layer

    def probabilities(self, nodes: Array | slice = slice(None)) -> Array:
        """The ensemble's class probabilities [n, C], before calibration."""
        return softmax(self.logits[:, nodes]).mean(0)

    def save(self, folder: Path) -> None:
        save_arrays(folder / "scores.npz", logits=self.logits, embeddings=self.embeddings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_arrays(folder / "scores.npz"))
