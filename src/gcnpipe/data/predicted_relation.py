"""The edges that a link predictor is about."""

from typing import NamedTuple

import msgspec
import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.pairs import pair_keys


class PredictedRelation(msgspec.Struct, frozen=True):
    """A link is a pair of distinct nodes that one or more of its edges join."""

    directed: bool = False  # is a link from v to u another than the one from u to v?
    source: int = 0  # the set of nodes that links start from
    target: int = 0
    table: int | None = None  # among several tables, its number in the schema
    marked: bool = False  # it is only those rows that the edges' first column marks

    @property
    def is_two_sided(self) -> bool:
        return self.source != self.target

    @property
    def is_mutual(self) -> bool:
        return not (self.directed or self.is_two_sided)

    @property
    def has_others(self) -> bool:
        """May the graph hold edges of other relations?"""
        return self.table is not None or self.marked

    def holds(self, edges: EdgeList) -> Array:
        """[E] which rows are its edges."""
        held = edges.pairs[:, 0] != edges.pairs[:, 1]
        if self.table is not None:
            held &= edges.types == self.table
        if self.marked and edges.columns is not None:
            held &= edges.columns[:, 0] > 0
        return held

    def keys(self, pairs: Array) -> Array:
        """[n] a number for each pair, which a repeat shares, and a mutual link's reverse."""
        return pair_keys(np.sort(pairs, 1) if self.is_mutual else pairs)

    def first_rows(self, edges: EdgeList) -> Array:
        """Each link's earliest edge: in the order of time, or with no times in that of the keys."""
        rows = np.flatnonzero(self.holds(edges))
        if edges.times is not None:
            rows = rows[np.argsort(edges.times[rows], kind="stable")]
        rows = rows[np.unique(self.keys(edges.pairs[rows]), return_index=True)[1]]
        return rows if edges.times is None else rows[np.argsort(edges.times[rows], kind="stable")]

    def links(self, edges: EdgeList, rows: Array) -> Array:
        """[n, 2] the pairs of these rows. A mutual one starts from its lower node."""
        return np.sort(edges.pairs[rows], 1) if self.is_mutual else edges.pairs[rows]

    def rows_of(self, links: Array, edges: EdgeList) -> Array:
        """Every edge that would give one of these links away."""
        return np.flatnonzero(self.holds(edges) & np.isin(self.keys(edges.pairs), self.keys(links)))

    def sides(self, edges: EdgeList, sets: Array) -> tuple[Array, Array]:
        """The nodes that a link may start from, and end at. Over time, those with an edge yet."""
        present = np.full(len(sets), edges.times is None)
        present[edges.pairs] = True
        starts, ends = (np.flatnonzero(present & (sets == s)) for s in (self.source, self.target))
        return starts, ends

    def new_links(self, known: EdgeList, new: EdgeList, sets: Array) -> Array:
        """Those that the `new` edges make between nodes that the `known` ones reach."""
        links = self.links(new, self.first_rows(new))
        sources, targets = self.sides(known, sets)
        is_old = np.isin(self.keys(links), self.keys(known.pairs[self.holds(known)]))
        return links[~is_old & np.isin(links[:, 0], sources) & np.isin(links[:, 1], targets)]


class Rehearsal(NamedTuple):
    """The training graph with some links hidden, for a model to learn to find them."""

    edges: EdgeList  # that stay
    links: Array  # [n, 2] that are hidden
    sources: Array
    targets: Array
