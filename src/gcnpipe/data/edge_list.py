"""A graph's edges on disk, and the ones that a split hides from training."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gcnpipe.data.arrays import Array, load_arrays, save_arrays


class EdgeList(NamedTuple):
    pairs: Array  # [E, 2] node numbers
    weights: Array | None  # [E]

    def without(self, rows: Array) -> Self:
        if not len(rows):
            return self  # a copy would take half a gigabyte on a large graph
        weights = None if self.weights is None else np.delete(self.weights, rows)
        return type(self)(np.delete(self.pairs, rows, axis=0), weights)

    def save(self, folder: Path) -> None:
        weights = {} if self.weights is None else {"weights": self.weights}
        save_arrays(folder / "edges.npz", edges=self.pairs, **weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        arrays = load_arrays(folder / "edges.npz")
        return cls(arrays["edges"], arrays.get("weights"))


def save_hidden_edges(folder: Path, rows: Array) -> None:
    save_arrays(folder / "hidden_edges.npz", rows=rows)


def load_hidden_edges(folder: Path) -> Array:
    return load_arrays(folder / "hidden_edges.npz")["rows"]
