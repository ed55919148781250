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

    @classmethod
    def of(cls, targets: Array, probabilities: Array) -> Self:
        """`targets` are class numbers [n], or booleans [n, C]."""
        tallies = []
        for number, column in enumerate(probabilities.T):
            bins = np.minimum(column * BINS, BINS - 1).astype(int)
            truth = targets == number if targets.ndim == 1 else targets[:, number]
            tallies.append([np.bincount(bins, x, BINS) for x in (None, column, truth)])
        return cls(*np.swapaxes(tallies, 0, 1))

    @property
    def error(self) -> float:
        """Class-wise calibration error: the share of all probability that is on the wrong class.

        It is halved, since what one class has too much another lacks.
        """
        return float(abs(self.expected - self.found).sum() / max(2 * self.found.sum(), 1))
