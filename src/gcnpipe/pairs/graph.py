"""A graph as it is known at some point, in the forms from which pairs are described."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.core import layout
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.adjacency import link_matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.linked import NodeSets, sets_of
from gcnpipe.data.matrices import Matrix, dense, load_matrix, save_matrix
from gcnpipe.data.normalize import scale_rows
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.pairs.profiles import Profiles
from gcnpipe.pairs.similar import Similar
from gcnpipe.pairs.walks import Transition, Walks

OWN_COLUMNS = 16  # with no more features than this, a pair's context holds both nodes' own
RECENT = {"hundredth": 0.01, "twentieth": 0.05, "fifth": 0.2}  # shares of the edges


@dataclass(frozen=True)
class Nodes:
    """What stays the same whichever links are hidden."""

    sets: Array  # [N]
    features: Matrix  # [N, F]
    names: list[str]  # [F]
    profiles: Profiles

    @classmethod
    def load(cls, data: Path) -> Self:
        """From a project's data/ folder, or one like it."""
        prepared = data / layout.PREPARED.name
        features = load_matrix(prepared / "features.npz")
        sets = sets_of(NodeSets.load(prepared / layout.TRAINED_SETS.name), features.shape[0])
        names = read_json(prepared / "feature_names.json")
        return cls(sets, features, names, Profiles.load(data / layout.CONTEXT.name))

    def save(self, data: Path) -> None:
        prepared = data / layout.PREPARED.name
        save_matrix(prepared / "features.npz", self.features)
        write_json(prepared / "feature_names.json", self.names)
        self.profiles.save(data / layout.CONTEXT.name)

    @cached_property
    def exact(self) -> Matrix:
        return self.profiles.exact(self.features)

    @cached_property
    def narrow(self) -> Array:
        return self.profiles.narrow(self.exact)

    @cached_property
    def similar(self) -> Similar:
        return Similar(self.narrow)


@dataclass(frozen=True)
class PairGraph:
    relation: PredictedRelation
    edges: EdgeList  # of every relation
    nodes: Nodes

    def with_edges(self, edges: EdgeList) -> Self:
        return replace(self, edges=edges)

    @property
    def size(self) -> int:
        return len(self.nodes.sets)

    @cached_property
    def sides(self) -> tuple[Array, Array]:
        return self.relation.sides(self.edges, self.nodes.sets)

    @cached_property
    def is_candidate(self) -> Array:
        return np.isin(np.arange(self.size), self.sides[1])

    @cached_property
    def links(self) -> sp.csr_array:
        """[N, N] ones from each node to those that it has a link to already."""
        own = self.edges.pairs[self.relation.holds(self.edges)]
        return link_matrices(own, None, self.size, not self.relation.is_mutual)[-1]

    @cached_property
    def neighbours(self) -> sp.csr_array:
        """[N, N] ones for every edge of any relation, both ways."""
        return link_matrices(self.edges.pairs, None, self.size, False)[0]

    @cached_property
    def degrees(self) -> Array:
        return np.diff(self.neighbours.indptr)

    @cached_property
    def components(self) -> Array:
        return sp.csgraph.connected_components(self.neighbours, directed=False)[1]

    @cached_property
    def looped(self) -> sp.csr_array:
        return self.neighbours + sp.eye_array(self.size, dtype=np.float32, format="csr")

    @cached_property
    def walks(self) -> Walks:
        return Walks(self.degrees, self.sides[0])

    @cached_property
    def steps(self) -> dict[str, Transition]:
        """To a random neighbour or nowhere; to every neighbour; and along or against links."""
        matrices = {"random": scale_rows(self.looped, "sum"), "every": self.neighbours}
        if self.relation.directed:
            matrices |= {"along": self.links, "against": self.links.T.tocsr()}
        return {name: Transition(matrix) for name, matrix in matrices.items()}

    @cached_property
    def smoothed(self) -> list[Array]:
        """The narrow features, then their means over one hop and over two. Rows have length one."""
        found, mean = [self.nodes.narrow], self.steps["random"].matrix
        for _ in range(2):
            found.append(mean @ found[-1])
        return [scale_rows(each, "unit") for each in found]

    @cached_property
    def popularity(self) -> Array:
        """[N] how many links end at each node."""
        return np.bincount(self.links.indices, minlength=self.size)

    @cached_property
    def popular(self) -> Array:
        """The candidates, those with most links first. Over time, recent edges count most."""
        counts = self.popularity.astype(float)
        if self.edges.times is not None:
            counts += 20 * self._counts(self._latest(RECENT["twentieth"]).ravel())
        return self.sides[1][np.argsort(-counts[self.sides[1]], kind="stable")]

    def of_nodes(self) -> Iterator[tuple[str, Array]]:
        """The columns [N] that describe a single node."""
        yield "degree", self.degrees
        yield "neighbours' mean degree", self.neighbours @ self.degrees / self.degrees.clip(1)
        shares = 1 / self.degrees.clip(1)
        yield "neighbours' reliance on it", self.neighbours @ shares * shares
        yield "component size", np.bincount(self.components)[self.components]
        yield "clustering", self._triangles() * shares**2
        if self.relation.directed or self.relation.has_others:
            yield "links out", np.diff(self.links.indptr)
            yield "links in", self.popularity
        if (weights := self.edges.weights) is not None:
            yield "summed weight", self._counts(self.edges.pairs.ravel(), weights.repeat(2))
        if self.edges.times is not None:
            yield from self._activity()
        if self.nodes.features.shape[1] <= OWN_COLUMNS:
            yield from zip(self.nodes.names, dense(self.nodes.features).T, strict=True)

    def _triangles(self) -> Array:
        """[N] With every edge turned toward the higher degree, no path leads through a hub."""
        order = self.degrees.argsort(kind="stable")
        up = sp.triu(self.neighbours[order][:, order], format="csr")
        closed, shared = (up @ up).multiply(up), (up.T @ up).multiply(up)
        return (closed.sum(1) + closed.sum(0) + shared.sum(1))[order.argsort()]

    def _activity(self) -> Iterator[tuple[str, Array]]:
        """Time is counted in edges, so that its unit and any lull in it do not matter."""
        pairs = self._latest(1)
        age = np.linspace(1, 0, len(pairs))
        for side, way in enumerate(["out", "in"]):
            first, last = np.zeros(self.size), np.ones(self.size)
            np.maximum.at(first, pairs[:, side], age)
            np.minimum.at(last, pairs[:, side], age)
            yield f"age of the first edge {way}", first
            yield f"age of the last edge {way}", last
            for name, share in RECENT.items():
                ends = self._latest(share)[:, side]
                yield f"share of the last {name} of edges {way}", self._counts(ends) / len(ends)

    def _latest(self, share: float) -> Array:
        return self._in_order[-1 - int(share * len(self._in_order)) :]

    @cached_property
    def _in_order(self) -> Array:
        """The edges that have a time. Ties go by node, and not by the order of the rows."""
        pairs, times = self.edges.pairs, self.edges.times
        assert times is not None
        return pairs[np.lexsort((*pairs.T, times))[: np.count_nonzero(~np.isnan(times))]]

    def _counts(self, nodes: Array, weights: Array | None = None) -> Array:
        return np.bincount(nodes, weights, self.size)
