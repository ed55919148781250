"""Random walks from some nodes, which measure how near every other node is to them.

A walk starts with as much mass as its node has edges. After two steps, what has arrived at a node
is thus the pair's resource allocation index (Zhou et al., 2009).
"""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch

from gcnpipe.data.arrays import Array
from gcnpipe.nn.kernels.sparse import Sparse

EXACT_WORK = 1e9  # multiplications in one step from every source; up to here, no mass is dropped
PRUNED_WORK = 4e8  # the most in one step otherwise
EXACT_CELLS, PRUNED_CELLS = 2**20, 2**22  # of one matrix of mass

type Mass = Any  # [sources, N], dense if the walks are exact and otherwise sparse


class Transition:
    """A matrix [N, N] that carries mass from its rows to its columns."""

    def __init__(self, matrix: sp.csr_array) -> None:
        self.matrix, self.costs = matrix, np.diff(matrix.indptr).astype(np.float32)

    @cached_property
    def transposed(self) -> Sparse:
        return Sparse.from_scipy(self.matrix.T.tocsr(), torch.device("cpu"))


class Walks:
    """On a large graph, mass that would be spread too thinly goes no further.

    That bounds a step's work for each edge of its source (Andersen et al., 2006).
    """

    def __init__(self, degrees: Array, sources: Array) -> None:
        entries = degrees.sum() + len(degrees)
        self.is_exact = len(sources) * entries <= EXACT_WORK
        self.spread = max(PRUNED_WORK / entries, 50)  # the most edges that a unit of mass takes
        sizes = np.full(len(degrees), len(degrees))
        if not self.is_exact:
            sizes = np.minimum(sizes, (degrees + 1) * self.spread)
        self._cells = sizes / (EXACT_CELLS if self.is_exact else PRUNED_CELLS)

    def batches(self, sources: Array) -> list[Array]:
        """So many at a time as take a few megabytes."""
        batch = self._cells[sources].cumsum().astype(int)
        return np.split(sources, np.flatnonzero(np.diff(batch)) + 1) if len(sources) else []

    def start(self, rows: sp.csr_array) -> Mass:
        return rows.toarray(order="F") if self.is_exact else rows

    def take(self, mass: Mass, step: Transition) -> Mass:
        if self.is_exact:
            return (step.transposed @ torch.from_numpy(mass.T)).numpy().T
        going = mass.copy()
        going.data[mass.data * np.float32(self.spread) < step.costs[mass.indices]] = 0
        going.eliminate_zeros()
        return going @ step.matrix


class Places:
    """Some places in a matrix of mass."""

    def __init__(self, rows: Array, columns: Array, shape: tuple[int, int]) -> None:
        self.rows, self.columns, self.shape = rows, columns, shape

    def of(self, mass: Mass) -> Array:
        if isinstance(mass, np.ndarray):
            return mass[self.rows, self.columns]
        wanted = self._marks.multiply(mass).tocsr()  # far fewer entries to search through
        wanted.sort_indices()
        return wanted[self.rows, self.columns] if len(self.rows) else np.empty(0, np.float32)

    @cached_property
    def _marks(self) -> sp.csr_array:
        marks = sp.csr_array(
            (np.ones(len(self.rows), np.float32), (self.rows, self.columns)), self.shape
        )
        marks.data[:] = 1
        return marks


def largest(mass: Mass, count: int) -> Array:
    """[n, 2] the places of each row's `count` largest entries above zero."""
    columns = None
    if not isinstance(mass, np.ndarray):
        sizes = np.diff(mass.indptr)
        if len(sizes) > 1 and len(sizes) * sizes.max() > 3 * mass.nnz + 2**16:
            # Packed side by side, a few long rows would pad all the others.
            order = np.argsort(sizes, kind="stable")
            halves = np.split(order, [sizes[order].searchsorted(sizes.max() / 3)])
            parts = [(rows, largest(mass[rows], count)) for rows in halves]
            return np.concatenate([np.c_[rows[at[:, 0]], at[:, 1]] for rows, at in parts])
        filled = np.arange(sizes.max(initial=0)) < sizes[:, None]
        values, columns = np.zeros(filled.shape, np.float32), np.zeros(filled.shape, np.int32)
        values[filled], columns[filled] = mass.data, mass.indices
        mass = values
    best, places = torch.from_numpy(mass).topk(min(count, mass.shape[1]), sorted=False)
    rows, slots = np.nonzero(best.numpy() > 0)
    found = places.numpy()[rows, slots]
    return np.c_[rows, found if columns is None else columns[rows, found]]
