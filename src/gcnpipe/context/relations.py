"""The ways in which nodes are neighbours: by any edge, or by edges of one type or direction."""

from typing import Literal

import msgspec
import numpy as np
import scipy.sparse as sp

from gcnpipe.data.adjacency import link_matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList


class Relation(msgspec.Struct, frozen=True):
    direction: Literal["any", "out", "in"] = "any"
    type: int | None = None  # a position among the edge types; None for all

    def name(self, types: tuple[str, ...]) -> str:
        way = {"any": [], "out": ["outgoing"], "in": ["incoming"]}[self.direction]
        return " ".join(way if self.type is None else [*way, types[self.type]])

    def neighbours(self, edges: EdgeList, size: int, weight_unit: float = 1.0) -> sp.csr_array:
        """[N, N] weighted links from each node to its neighbours, itself left out."""
        rows = self._rows(edges)
        weights = None if edges.weights is None else edges.weights[rows]
        if weights is not None:
            weights = weights / np.float32(weight_unit)
        links = link_matrices(edges.pairs[rows], weights, size, self.direction != "any")
        return links[-1 if self.direction == "out" else 0]

    def edge_rows(self, edges: EdgeList, size: int) -> sp.csr_array:
        """[N, E] ones that mark each node's rows of the edge table, repeats included."""
        rows = np.arange(len(edges.pairs), dtype=np.int32)[self._rows(edges)]
        sides = {"any": [0, 1], "out": [0], "in": [1]}[self.direction]
        places = edges.pairs[rows][:, sides].ravel(), rows.repeat(len(sides))
        return sp.csr_array((np.ones(len(places[1]), np.float32), places), (size, len(edges.pairs)))

    def count(self, edges: EdgeList) -> int:
        """About how many links it has."""
        return len(edges.pairs[self._rows(edges), :0]) * (2 if self.direction == "any" else 1)

    def _rows(self, edges: EdgeList) -> Array | slice:
        return slice(None) if self.type is None or edges.types is None else edges.types == self.type


ANY = Relation()


def find_relations(edges: EdgeList, size: int, types: int) -> list[Relation]:
    """All edges first, then each type, then the directions of both."""
    kinds = [None, *range(types)]
    relations = [Relation("any", kind) for kind in kinds]
    if _has_direction(edges.pairs, size):
        relations += [Relation(way, kind) for kind in kinds for way in ("out", "in")]
    return relations


def _has_direction(pairs: Array, size: int) -> bool:
    """Not if each pair is listed both ways, or always from its lower node."""
    start, end = pairs.T
    if (start <= end).all() or (start >= end).all():
        return False
    return bool((np.bincount(start, minlength=size) != np.bincount(end, minlength=size)).any())
