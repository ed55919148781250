"""One part of a split: some nodes, with their own labels and no others."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np

from gcnpipe.data.arrays import Array, load_arrays, save_arrays

PartName = Literal["train", "validation", "test"]
PART_NAMES: tuple[PartName, ...] = get_args(PartName)


@dataclass(frozen=True)
class Examples:
    nodes: Array  # [n] node numbers, ascending
    labels: Array  # [n] class numbers

    def __len__(self) -> int:
        return len(self.nodes)

    def sample(self, count: int, rng: np.random.Generator) -> Self:
        """At most `count` of its nodes."""
        chosen = np.sort(rng.choice(len(self), min(count, len(self)), replace=False))
        return type(self)(self.nodes[chosen], self.labels[chosen])

    def save(self, folder: Path, name: PartName) -> None:
        nodes, labels = self.nodes.astype(np.int32), self.labels.astype(np.int32)
        save_arrays(folder / f"{name}.npz", nodes=nodes, labels=labels)

    @classmethod
    def load(cls, folder: Path, name: PartName) -> Self:
        return cls(**load_arrays(folder / f"{name}.npz"))
