"""A trained graph with links added or cut, normalised only at the rows that are asked for."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.adjacency import Adjacency, link_matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList


class Entries(NamedTuple):
    """A few entries of a large matrix. SciPy's formats would cost time for its every row."""

    rows: Array
    columns: Array
    values: Array

    def within(self, nodes: Array) -> Self:
        """Those in the rows of `nodes`, which are ascending, renumbered by their place there."""
        places = nodes.searchsorted(self.rows)
        found = nodes.take(places, mode="clip") == self.rows
        return type(self)(places[found], self.columns[found], self.values[found])

    def matrix(self, shape: tuple[int, int]) -> sp.csr_array:
        places = self.rows.astype(np.int32), self.columns.astype(np.int32)
        return sp.csr_array((self.values, places), shape)


@dataclass(frozen=True)
class EditedAdjacency(Adjacency):
    known: Adjacency
    touched: Array  # ascending; no other node has a change in its row or its column
    changes: list[Entries]  # to A + I, for each direction; a negative entry cuts a link

    @classmethod
    def of(cls, known: Adjacency, size: int, touched: Array, changes: list[Entries]) -> Self:
        degrees = np.hstack([known.degrees, np.zeros((known.directions, size - known.size))])
        for row, change in zip(degrees, changes, strict=True):
            np.add.at(row, change.rows, change.values.astype(np.float64))
        return cls(known.matrix, degrees, known.form, known, touched, changes)

    @classmethod
    def enlarged(
        cls,
        known: Adjacency,
        size: int,
        old: EdgeList,
        now: EdgeList,
        ends: Array,
        weight_unit: float = 1.0,
    ) -> Self:
        """With `size` nodes, and edges that differ from the `old` ones only among `ends`."""
        # Worked out among the nodes that the edges touch, so that the graph's size costs little.
        new = np.arange(known.size, size)
        touched = np.union1d(new, ends)
        changes = []

        def links(edges: EdgeList) -> list[sp.csr_array]:
            edges = edges.among(touched, size)
            weights = None if edges.weights is None else edges.weights / np.float32(weight_unit)
            pairs = touched.searchsorted(edges.pairs)
            return link_matrices(pairs, weights, len(touched), known.directions == 2)

        for after, before in zip(links(now), links(old), strict=True):
            more = (
                after - before
            ).tocoo()  # weights only grow, and an unweighted link is cut whole
            rows, columns = np.append(touched[more.row], new), np.append(touched[more.col], new)
            values = np.append(more.data, np.ones(len(new), np.float32))
            changes.append(Entries(rows, columns, values))
        return cls.of(known, size, touched, changes)

    @classmethod
    def without_link(cls, known: Adjacency, one: int, other: int) -> Self:
        pair, changes = np.array(sorted((one, other))), []
        for direction in range(known.directions):
            left, right = known.scales(pair, pair, direction)
            weights = known.rows(pair, direction)[[0, 1], pair[::-1]] / left / right[::-1]
            changes.append(Entries(pair, pair[::-1], -weights))
        return cls.of(known, known.size, pair, changes)

    def rows(self, nodes: Array, direction: int) -> sp.csr_array:
        old, shape = nodes[nodes < self.known.size], (len(nodes), self.size)
        added = self._added(nodes, direction).matrix(shape)
        if not len(old):
            return added
        known = self.known.rows(old, direction)
        by_row, by_linked = self._shrinkage(old, direction)
        by_column = np.ones(self.known.size, np.float32)
        by_column[self._linked] = by_linked
        values = known.data * by_row.repeat(np.diff(known.indptr)) * by_column.take(known.indices)
        indptr = known.indptr.take(np.arange(len(nodes) + 1), mode="clip")
        kept = sp.csr_array((values, known.indices, indptr), shape)
        if added.data.min(initial=0) < 0:  # subtract the entry itself, or rounding leaves a trace
            kept, added = kept - kept.multiply(added < 0), added.maximum(0)
        return kept + added

    @property
    def _linked(self) -> Array:
        """The known nodes among those touched."""
        return self.touched[self.touched < self.known.size]

    def _shrinkage(self, old: Array, direction: int) -> tuple[Array, Array]:
        """What the new degrees multiply the known Â by: at `old` rows, and at `_linked` columns."""
        now, before = (g.scales(old, self._linked, direction) for g in (self, self.known))
        return now[0] / before[0], now[1] / before[1]

    def _added(self, nodes: Array, direction: int) -> Entries:
        """The changes in the rows of `nodes`, normalised."""
        added = self.changes[direction].within(nodes)
        left, right = self.scales(nodes[added.rows], added.columns, direction)
        return added._replace(values=added.values * left * right)
