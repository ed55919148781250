"""Each node's own columns and what its neighbourhood says about it, as one table."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array, load_arrays, save_arrays


@dataclass(frozen=True)
class Context:
    columns: Array  # [N, K] float32: the node's own, then aggregates, then known labels nearby
    names: list[str]  # [K]
    relations: list[str]  # [K] through which each column looks
    own: int  # how many are the node's own
    label_free: int  # how many come before the first that reads a label
    lone: list[float] = field(default_factory=list)  # [K - own] of a node with no neighbour
    additive: list[int] = field(default_factory=list)  # columns that trees keep apart from the rest
    patterns: int = 0  # so many of the last columns count patterns in whole graphs

    @property
    def typical(self) -> Array:
        """[K] each column's median, over a few thousand rows."""
        return np.median(self.columns[:: 1 + len(self.columns) // 2000], axis=0)

    def save(self, folder: Path) -> None:
        save_arrays(folder / "columns.npz", columns=self.columns)
        write_json(folder / "columns.json", {k: v for k, v in vars(self).items() if k != "columns"})

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None if the project uses no context."""
        if not (folder / "columns.json").exists():
            return None
        columns = load_arrays(folder / "columns.npz")["columns"]
        return cls(columns, **read_json(folder / "columns.json"))
