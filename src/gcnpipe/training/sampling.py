"""Neighbour sampling, straight from the memory-mapped adjacency."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.arrays import Array


@dataclass(frozen=True)
class SampledAdjacency(Adjacency):
    """Gives each row's self loop and about `fanout` neighbours, scaled so the mean is Â."""

    fanout: int
    rng: np.random.Generator

    def rows(self, nodes: Array, direction: int) -> sp.csr_array:
        stacked = nodes + direction * self.size
        starts = self.matrix.indptr[stacked]
        lengths = self.matrix.indptr[stacked + 1] - starts
        counts = np.minimum(lengths, self.fanout + 1)
        strides = lengths / counts

        # Even strides from a random start: no entry comes twice, and all are equally likely.
        row = np.arange(len(nodes)).repeat(counts)
        turn = np.arange(len(row)) - (counts.cumsum() - counts)[row]
        offsets = (turn + self.rng.random(len(nodes))[row]) * strides[row]
        entries = starts[row] + offsets.astype(np.int64)
        columns = self.matrix.indices[entries]
        values = self.matrix.data[entries] * strides[row].astype(np.float32)

        other = columns != nodes[row]
        left, right = self.scales(nodes, nodes, direction)
        places = np.r_[row[other], np.arange(len(nodes))], np.r_[columns[other], nodes]
        return sp.csr_array((np.r_[values[other], left * right], places), (len(nodes), self.size))
