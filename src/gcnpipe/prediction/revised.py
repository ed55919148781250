"""A trained graph with links added or cut, normalised only at the rows that are asked for."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.arrays import Array
from gcnpipe.preprocessing.normalize import Adjacency, link_matrices


@dataclass(frozen=True)
class Revised(Adjacency):
    known: Adjacency
    changes: list[sp.csr_array]  # to A + I, for each direction; a negative entry cuts a link

    @classmethod
    def of(cls, known: Adjacency, changes: list[sp.csr_array]) -> Self:
        degrees = np.stack([change @ np.ones(change.shape[1]) for change in changes])
        degrees[:, : known.size] += known.degrees
        return cls(known.matrix, degrees, known.form, known, changes)

    @classmethod
    def enlarged(cls, known: Adjacency, count: int, edges: Array, weights: Array | None) -> Self:
        """With `count` more nodes. Two known nodes that are linked already keep their weight."""
        size, old = known.size + count, edges.max(1, initial=0) < known.size
        fresh = np.ones(len(edges), bool)
        if old.any():
            fresh[old] = known.matrix[edges[old, 1], edges[old, 0]] == 0
        weights = None if weights is None else weights[fresh]

        # Worked out among the nodes that the edges touch, so that the graph's size costs little.
        touched = np.union1d(edges, np.arange(known.size, size)).astype(np.int32)
        ends, directed = touched.searchsorted(edges[fresh]), known.directions == 2
        loops = sp.diags_array(touched >= known.size, dtype=np.float32)
        changes = []
        for links in link_matrices(ends, weights, len(touched), directed):
            local = (links + loops).tocoo()
            places = touched[local.row], touched[local.col]
            changes.append(sp.csr_array((local.data, places), (size, size)))
        return cls.of(known, changes)

    @classmethod
    def without_link(cls, known: Adjacency, one: int, other: int) -> Self:
        pair, changes = np.array(sorted((one, other))), []
        for direction in range(known.directions):
            left, right = known.scales(pair, pair, direction)
            weights = known.rows(pair, direction)[[0, 1], pair[::-1]] / left / right[::-1]
            changes.append(sp.csr_array((-weights, (pair, pair[::-1])), (known.size, known.size)))
        return cls.of(known, changes)

    def rows(self, nodes: Array, direction: int) -> sp.csr_array:
        old, shape = nodes[nodes < self.known.size], (len(nodes), self.size)
        kept = self.known.rows(old, direction)
        left, right = self.known.scales(old, kept.indices, direction)
        weights = kept.data / (left.repeat(np.diff(kept.indptr)) * right)
        indptr = np.pad(kept.indptr, (0, len(nodes) - len(old)), "edge")
        rows = sp.csr_array((weights, kept.indices, indptr), shape)

        changes = self.changes[direction][nodes]
        if changes.data.min(initial=0) < 0:  # subtract the entry itself, or rounding leaves a trace
            rows, changes = rows - rows.multiply(changes < 0), changes.maximum(0)
        rows = rows + changes
        left, right = self.scales(nodes, rows.indices, direction)
        rows.data *= left.repeat(np.diff(rows.indptr)) * right
        return rows
