"""The scale on which a model learns a number: mean 0, variance 1, and no heavy tail.

    z = (asinh((y - centre) / unit) - mean) / spread

Near the centre, asinh is a straight line, and far from it a logarithm. Unlike a logarithm, it takes
zero and negative numbers. Numbers with light tails leave it out.
"""

from typing import Self

import msgspec
import numpy as np

from gcnpipe.data.arrays import Array

HEAVY = 4  # the distance from normal, as of a skewness of 2, beyond which a tail is heavy
SAMPLE = 20_000


class Scale(msgspec.Struct, frozen=True):
    centre: float = 0.0
    unit: float | None = None  # None for no asinh
    mean: float = 0.0
    spread: float = 1.0
    lowest: float = 0.0  # of the training numbers
    highest: float = 0.0

    @classmethod
    def fit(cls, numbers: Array) -> Self:
        sample = numbers[:: 1 + len(numbers) // SAMPLE]
        shape = cls()
        if _distance_from_normal(sample) > HEAVY:
            shapes = [cls(centre, unit) for centre, unit in _candidates(sample)]
            shape = min(shapes, key=lambda shape: _distance_from_normal(shape.encode(sample)))
        bent = shape.encode(numbers)
        figures = bent.mean(), bent.std() if np.ptp(bent) else 1, numbers.min(), numbers.max()
        return cls(shape.centre, shape.unit, *map(float, figures))

    @property
    def is_linear(self) -> bool:
        return self.unit is None

    def encode(self, numbers: Array) -> Array:
        bent = numbers if self.unit is None else np.arcsinh((numbers - self.centre) / self.unit)
        return (bent - self.mean) / self.spread

    def decode(self, z: Array) -> Array:
        """A quantity that was never negative stays so."""
        bent = z.astype(np.float64) * self.spread + self.mean
        with np.errstate(over="ignore"):
            numbers = bent if self.unit is None else self.centre + self.unit * np.sinh(bent)
        for end in self.lowest, self.highest:  # exactly, or an interval could miss every zero
            numbers[z == self.encode(np.array([end]))] = end
        return np.maximum(numbers, 0) if self.lowest >= 0 < self.highest else numbers

    def bounded(self, z: Array) -> Array:
        """On a bent scale, a slip beyond the training range would grow exponentially."""
        return z if self.is_linear else z.clip(*self.encode(np.array([self.lowest, self.highest])))


def _candidates(numbers: Array) -> list[tuple[float, float]]:
    """Centres for a tail on the right, on both sides or on the left, each with several units."""
    pairs = []
    for centre in np.quantile(numbers, [0, 0.5, 1]).tolist():
        distances = abs(numbers - centre)
        units = np.quantile(distances[distances > 0], [0.02, 0.1, 0.3, 0.6, 0.9, 0.99])
        pairs += [(centre, unit) for unit in units.tolist()]
    return pairs


def _distance_from_normal(numbers: Array) -> float:
    """Skewness² + (excess kurtosis)² / 4, as in the test of Jarque and Bera (1980)."""
    z = (numbers - numbers.mean()) / (numbers.std() or 1)
    return float(np.mean(z**3) ** 2 + (np.mean(z**4) - 3) ** 2 / 4) if z.any() else 0.0
