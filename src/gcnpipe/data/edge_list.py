"""A graph's edges with their own columns, and the ones that a split hides from training."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.linked import MEMBERSHIP

_BY_ROW = "pairs", "weights", "columns", "types", "times"


class EdgeList(NamedTuple):
    pairs: Array  # [E, 2] node numbers
    weights: Array | None = None  # [E]
    columns: Array | None = None  # [E, D] the edge table's other columns, encoded
    column_names: tuple[str, ...] = ()
    types: Array | None = None  # [E] positions in `type_names`, or -1
    type_names: tuple[str, ...] = ()
    times: Array | None = None  # [E] float64, NaN where an edge has none

    def take(self, rows: Array) -> Self:
        return self._replace(**{name: array[rows] for name, array in self._by_row().items()})

    def without(self, rows: Array) -> Self:
        """Itself if no row is named, as a copy would take half a gigabyte on a large graph."""
        return self.take(np.delete(np.arange(len(self.pairs)), rows)) if len(rows) else self

    def followed_by(self, new: Self) -> Self:
        if not len(new.pairs):
            return self
        joined: dict[str, Any] = {
            n: np.concatenate([a, getattr(new, n)]) for n, a in self._by_row().items()
        }
        return self._replace(**joined)

    def within_graphs(self, size: int) -> tuple[Self, Array | None]:
        """Of many small graphs: the edges inside them, and [N] each node's graph, or -1.

        Of any other graph: all its edges, and None.
        """
        if MEMBERSHIP not in self.type_names:
            return self, None
        is_membership = np.asarray(self.types == self.type_names.index(MEMBERSHIP))
        owners = np.full(size, -1, np.int32)
        owners[self.pairs[is_membership, 0]] = self.pairs[is_membership, 1]
        return self.take(~is_membership), owners

    def among(self, nodes: Array, size: int) -> Self:
        """The edges that have both ends among these nodes."""
        chosen = np.zeros(size, bool)
        chosen[nodes] = True
        starting = np.flatnonzero(chosen[self.pairs[:, 0]])
        return self.take(starting[chosen[self.pairs[starting, 1]]])

    def save(self, folder: Path) -> None:
        arrays = self._by_row()
        names = {n: np.array(v) for n, v in self._asdict().items() if isinstance(v, tuple) and v}
        save_arrays(folder / "edges.npz", edges=arrays.pop("pairs"), **arrays, **names)

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored: dict[str, Any] = load_arrays(folder / "edges.npz")
        stored |= {key: tuple(array.tolist()) for key, array in stored.items() if "names" in key}
        return cls(stored.pop("edges"), **stored)

    def _by_row(self) -> dict[str, Any]:
        return {name: array for name in _BY_ROW if (array := getattr(self, name)) is not None}


def save_hidden_edges(folder: Path, rows: Array) -> None:
    save_arrays(folder / "hidden_edges.npz", rows=rows)


def load_hidden_edges(folder: Path) -> Array:
    return load_arrays(folder / "hidden_edges.npz")["rows"]
