"""A vector of numbers for each node: a features matrix, or a column of lists of one length."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.arrays import Array, chunks
from gcnpipe.core.matrices import Matrix
from gcnpipe.preprocessing.blocks import dense, join, mostly_zeros
from gcnpipe.preprocessing.columns.column import Column, Encoder
from gcnpipe.preprocessing.columns.lists import to_vectors
from gcnpipe.preprocessing.columns.numbers import Number

# Initial weights and learning rates suit values of about this size.
LARGEST_RMS, SMALLEST_SPREAD = 3, 0.1


class Vector(Encoder, frozen=True):
    """The numbers as they came, but for the places that are out of scale or have gaps.

    Those are ranked like any column of numbers, and come last.
    """

    width: int
    ranked: dict[int, Number]

    @classmethod
    def learn(cls, matrix: Matrix) -> Self:
        places = np.flatnonzero(~_in_scale(matrix)).tolist()
        columns = zip(places, _columns(matrix, places), strict=True)
        return cls(matrix.shape[1], {place: Number.learn(values) for place, values in columns})

    def transform(self, column: Column) -> Matrix:
        return self.apply(to_vectors(column, self.width))

    def apply(self, matrix: Matrix) -> Matrix:
        if self.ranked:
            columns = zip(self.ranked.values(), _columns(matrix, list(self.ranked)), strict=True)
            blocks = [matrix[:, self._kept()], *(number.apply(v) for number, v in columns)]
            matrix = join(blocks, sparse=mostly_zeros(*blocks))
        if not np.isfinite(matrix.sum()):  # a gap in new nodes, at a place that had none
            matrix = np.nan_to_num(dense(matrix), posinf=0, neginf=0)
        return matrix

    def names(self, column: str) -> list[str]:
        ranked = [
            name for i, number in self.ranked.items() for name in number.names(f"{column} {i}")
        ]
        return [f"{column} {place}" for place in self._kept()] + ranked

    def _kept(self) -> list[int]:
        return [place for place in range(self.width) if place not in self.ranked]


def _in_scale(matrix: Matrix) -> Array:
    """Which columns can stay as they are. One with a NaN fails every comparison."""
    rows, width = matrix.shape
    mean, square = np.zeros(width), np.zeros(width)
    for part in chunks(rows, 1 + matrix.size // rows):
        values = matrix[part].astype(np.float64)
        mean += values.sum(0) / rows
        square += (values**2).sum(0) / rows
    small = square <= LARGEST_RMS**2
    if mostly_zeros(matrix):  # in a bag of words, a rare word has next to no spread
        return small
    return small & (
        np.where(small, square, 0) >= np.where(small, mean, 0) ** 2 + SMALLEST_SPREAD**2
    )


def _columns(matrix: Matrix, places: list[int]) -> Iterator[Array]:
    if places and sp.issparse(matrix):
        matrix = sp.csc_array(matrix)
    return (dense(matrix[:, place : place + 1]).ravel() for place in places)
