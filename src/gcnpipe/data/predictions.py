"""What a model says about some nodes, before calibration. Reading it needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.core import layout
from gcnpipe.data.arrays import Array, chunks, load_arrays, save_arrays


@dataclass(frozen=True)
class Predictions:
    outputs: Array  # [runs, n, W] logits, or standardised numbers
    embeddings: Array  # [n, H] the first run's last hidden layer

    @classmethod
    def of_one_run(cls, outputs: Array) -> Self:
        """From a model with no hidden layer."""
        return cls(outputs[None], outputs)

    def __len__(self) -> int:
        return self.outputs.shape[1]

    @property
    def runs(self) -> list[Self]:
        return [type(self)(outputs[None], self.embeddings) for outputs in self.outputs]

    def mean(self, activate: Callable[[Array], Array], nodes: Array | slice = slice(None)) -> Array:
        """[n, W] the mean over the runs of the activated outputs, such as class probabilities."""
        runs, size, width = self.outputs.shape
        nodes = np.arange(*nodes.indices(size)) if isinstance(nodes, slice) else nodes
        mean = np.empty((len(nodes), width), np.float32)
        for rows in chunks(len(nodes), runs * width):
            mean[rows] = activate(self.outputs[:, nodes[rows]]).mean(0)
        return mean

    def followed_by(self, later: Self) -> Self:
        outputs = np.concatenate([self.outputs, later.outputs], 1)
        return type(self)(outputs, np.concatenate([self.embeddings, later.embeddings]))

    def spread_over(self, nodes: Array, size: int) -> Self:
        """As the predictions for `nodes`, among zeros for the rest of `size` nodes."""
        if len(nodes) == size == len(self):
            return self
        outputs = np.zeros((len(self.outputs), size, self.outputs.shape[2]), np.float32)
        embeddings = np.zeros((size, self.embeddings.shape[1]), np.float32)
        outputs[:, nodes], embeddings[nodes] = (
            self.outputs[:, : len(nodes)],
            self.embeddings[: len(nodes)],
        )
        return type(self)(outputs, embeddings)

    def save(self, folder: Path) -> None:
        save_arrays(folder / "scores.npz", logits=self.outputs, embeddings=self.embeddings)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder / "scores.npz")
        return cls(arrays["logits"], arrays["embeddings"])


def load_predictions(data: Path) -> Predictions:
    """For every node: those that training saw, then any that came later."""
    trained, later = Predictions.load(data / layout.SCORES.name), data / layout.LATER_SCORES.name
    return (
        trained.followed_by(Predictions.load(later)) if (later / "scores.npz").exists() else trained
    )
