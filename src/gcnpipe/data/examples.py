"""What is predicted for, with the right answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, get_args

import numpy as np

from gcnpipe.data.arrays import Array, load_arrays, save_arrays

PartName = Literal["train", "validation", "test"]
PART_NAMES: tuple[PartName, ...] = get_args(PartName)


@dataclass(frozen=True)
class Examples:
    """Some nodes, with their own targets and no others."""

    nodes: Array  # [n] node numbers, ascending
    targets: Array  # [n] class numbers, [n, L] booleans or [n] numbers

    def __len__(self) -> int:
        return len(self.nodes)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(self.nodes[rows], self.targets[rows])

    def __or__(self, other: Self) -> Self:
        nodes = np.concatenate([self.nodes, other.nodes])
        return type(self)(nodes, np.concatenate([self.targets, other.targets]))[nodes.argsort()]

    def revised(self, newer: Self) -> Self:
        """With more examples, whose targets win where a node is in both."""
        return self[~np.isin(self.nodes, newer.nodes)] | newer

    def contradicted(self, others: Self) -> Array:
        """The nodes to which the others, in any order, give another target."""
        others = others[np.isin(others.nodes, self.nodes)]
        differs = self.targets[self.nodes.searchsorted(others.nodes)] != others.targets
        return others.nodes[differs if differs.ndim == 1 else differs.any(1)]

    def sample(self, count: int, rng: np.random.Generator) -> Self:
        """At most `count` of them."""
        return self[np.sort(rng.choice(len(self), min(count, len(self)), replace=False))]

    def save(self, folder: Path, name: str) -> None:
        save_arrays(folder / f"{name}.npz", nodes=self.nodes.astype(np.int32), labels=self.targets)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        arrays = load_arrays(folder / f"{name}.npz")
        return cls(arrays["nodes"], arrays["labels"])


Split = dict[PartName, Examples]


def load_split(folder: Path) -> Split:
    return {name: Examples.load(folder, name) for name in PART_NAMES}


def save_split(folder: Path, split: Split) -> None:
    for name, examples in split.items():
        examples.save(folder, name)


def load_known(prepared: Path, split: Path) -> Examples:
    """Every labelled node. Format 1 did not always keep those outside the split."""
    if (prepared / "labels.npz").exists() and "nodes" in load_arrays(prepared / "labels.npz"):
        return Examples.load(prepared, "labels")
    train, validation, test = load_split(split).values()
    return train | validation | test
