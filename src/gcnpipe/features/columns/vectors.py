"""A vector of numbers for each node: a features matrix, or a column of lists of one length."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.matrices import Matrix, dense, join, mostly_zeros
from gcnpipe.features.columns.column import Column, Encoder
from gcnpipe.features.columns.lists import to_vectors
from gcnpipe.features.columns.numbers import Number

# Initial weights and learning rates suit values of about this size.
LARGEST_RMS, SMALLEST_SPREAD = 3, 0.1


class Vector(Encoder, frozen=True):
    """The numbers as they came, but for places that are out of scale.

    Those are ranked like any column of numbers, and come last.
    """

    width: int
    ranked: dict[int, Number]
    gaps: bool  # were any numbers missing? They become zeros, and one more feature marks the row
    words: list[str] | None = None  # where the input names the places

    @classmethod
    def learn(cls, matrix: Matrix, words: list[str] | None = None) -> Self:
        gaps = _gaps(matrix)
        known = matrix[~gaps] if gaps.any() else matrix
        places = np.flatnonzero(~_in_scale(known)).tolist()
        ranked = dict(zip(places, map(Number.learn, _columns(known, places)), strict=True))
        return cls(matrix.shape[1], ranked, bool(gaps.any()), words)

    def transform(self, column: Column) -> Matrix:
        return self.apply(to_vectors(column, self.width))

    def apply(self, matrix: Matrix) -> Matrix:
        gaps = _gaps(matrix)
        kept = matrix[:, self._kept()] if self.ranked else matrix
        blocks = [np.nan_to_num(kept, posinf=0, neginf=0) if gaps.any() else kept]
        blocks += map(
            Number.apply, self.ranked.values(), _columns(matrix, list(self.ranked)), strict=False
        )
        if self.gaps:
            blocks.append(gaps[:, None])
        return join(blocks, sparse=mostly_zeros(*blocks))

    def names(self, column: str) -> list[str]:
        words = self.words or [f"{column} {place}" for place in range(self.width)]
        names = [words[place] for place in [*self._kept(), *self.ranked]]
        return [*names, f"{column} is missing"] if self.gaps else names

    def _kept(self) -> list[int]:
        return [place for place in range(self.width) if place not in self.ranked]


def _gaps(matrix: Matrix) -> Array:
    """Which rows hold a NaN or an infinity."""
    return ~np.isfinite(matrix.sum(1))


def _in_scale(matrix: Matrix) -> Array:
    """Which columns can stay as they are."""
    rows, width = matrix.shape
    mean, square = np.zeros(width), np.zeros(width)
    for part in chunks(rows, matrix.size // max(rows, 1)):
        values = matrix[part].astype(np.float64)
        mean += values.sum(0) / rows
        square += (values**2).sum(0) / rows
    if mostly_zeros(matrix):  # in a bag of words, a rare word has next to no spread
        return square <= LARGEST_RMS**2
    return (square <= LARGEST_RMS**2) & (square - mean**2 >= SMALLEST_SPREAD**2)


def _columns(matrix: Matrix, places: list[int]) -> Iterator[Array]:
    if places and sp.issparse(matrix):
        matrix = sp.csc_array(matrix)
    return (dense(matrix[:, place : place + 1]).ravel() for place in places)
