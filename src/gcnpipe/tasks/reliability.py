"""How well each class's probability matches the share of nodes that turn out to be of it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gcnpipe.data.arrays import Array

BINS = 15  # of equal width, as in Guo et al. (2017)


@dataclass(frozen=True)
class Reliability:
    """For each class, the nodes binned by its probability. All arrays are [C, BINS]."""

    nodes: Array
    expected: Array  # the sum of the class's probabilities
    found: Array  # the nodes that are of the class
    exclusive: bool  # does each node have just one class?

    @classmethod
    def of(cls, targets: Array, probabilities: Array) -> Self:
        """`targets` are class numbers [n], or booleans [n, C]."""
        tallies = []
        for number, column in enumerate(probabilities.T):
            bins = np.minimum(column * BINS, BINS - 1).astype(int)
            truth = targets == number if targets.ndim == 1 else targets[:, number]
            tallies.append([np.bincount(bins, x, BINS) for x in (None, column, truth)])
        nodes, expected, found = np.swapaxes(tallies, 0, 1)
        return cls(nodes, expected, found, exclusive=targets.ndim == 1)

    @property
    def error(self) -> float:
        """Class-wise calibration error: the share of all probability that is on the wrong class.

        With one class a node it is halved, since what one class has too much another lacks.
        """
        misplaced = abs(self.expected - self.found).sum() / (2 if self.exclusive else 1)
        return float(misplaced / max(self.found.sum(), 1))
