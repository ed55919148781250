"""Compute the context columns of any nodes of one graph.

A column is an aggregate along a path of relations. Each hop works only on the nodes that the hop
before it reached, so a few nodes of a large graph cost little.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import scipy.sparse as sp

from gcnpipe.context.aggregate import aggregate, shares, weighted_sums
from gcnpipe.context.encoder import ContextEncoder
from gcnpipe.context.plan import FOLDS, INSIDE, LABEL_STEPS, Aggregate
from gcnpipe.context.relation_matrices import RelationMatrices, reached
from gcnpipe.context.relations import ANY
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import dense
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.tasks.target import Target

Rows = Array | slice  # ascending node numbers or edge rows, or all of them


class Neighbourhoods:
    def __init__(
        self,
        encoder: ContextEncoder,
        links: RelationMatrices,
        own: Array | Overlaid,
        target: Target,
        known: Examples,
    ) -> None:
        """`own` [N, F] are the projected features. The `known` labels count as evidence."""
        self.encoder, self.links, self.target, self.known = encoder, links, target, known
        self.size, self.own = own.shape[0], own
        self._folds = np.full(self.size, FOLDS)  # a node with no known label has none to hide
        self._folds[known.nodes] = np.random.RandomState(0).permutation(len(known)) % FOLDS

    def columns(self, nodes: Array, without: Array | None = None) -> Array:
        """[n, K] for these nodes; each of them `without` its edges to one neighbour, if given."""
        widths = {each: self.encoder.width_of(each) for each in self.encoder.plan}
        start, near = self.encoder.projections[0].width, self.links.around(nodes)
        table = np.empty((len(nodes), start + sum(widths.values())), np.float32)
        for part in chunks(len(nodes), start):
            table[part, :start] = self.own[nodes[part]][:, :start]
        for each, width in widths.items():
            for rows, known in self._evidence(each, nodes):
                cut = None if without is None else without[rows]
                table[rows, start : start + width] = self._aggregate(
                    each, known, near, nodes[rows], cut
                )
            start += width
        if self.encoder.colours:  # or trees would cut between sums that differ only in their order
            table.round(4, out=table)
        return table

    def lone(self) -> list[float]:
        """The aggregates of a node with no neighbour: zeros, and the labels' overall shares.

        None are given if a node with a known label has no neighbour, as it is an example already.
        """
        if (
            self.encoder.colours
            or not np.diff(self.links.matrix(ANY).indptr)[self.known.nodes].all()
        ):
            return []
        width_of = self.encoder.width_of
        overall = [*self.target.ideal(self.known.targets).mean(0).tolist(), 0.0]
        return [
            value
            for each in self.encoder.plan
            for value in (overall if each.evidence == "labels" else [0.0] * width_of(each))
        ]

    def _evidence(self, each: Aggregate, nodes: Array) -> Iterator[tuple[Array, Examples]]:
        """Rows of `nodes`, each time with the labels that they may hear of."""
        if not each.echoes:
            yield np.arange(len(nodes)), self.known
            return
        for fold in np.unique(self._folds[nodes]):
            others = self.known[self._folds[self.known.nodes] != fold]
            yield np.flatnonzero(self._folds[nodes] == fold), others

    def _aggregate(
        self,
        each: Aggregate,
        known: Examples,
        near: RelationMatrices,
        nodes: Array,
        cut: Array | None,
    ) -> Array:
        found = self._follow(each, known, 0, near, nodes, cut)
        if each.evidence != "labels":
            return found
        totals = np.r_[self.target.ideal(known.targets).sum(0).astype(float), len(known)]
        return shares(found, totals / self.size)

    def _follow(
        self,
        each: Aggregate,
        known: Examples,
        hop: int,
        near: RelationMatrices,
        nodes: Rows,
        cut: Array | None = None,
    ) -> Array:
        """[n, K] what reaches these nodes along the path from `hop` on. `near` are their links."""
        if hop == len(each.path):
            return self._message(each, known, nodes)
        last, (relation, of_edges) = hop == len(each.path) - 1, each.matrices[hop]
        matrix = near.matrix(relation, of_edges)
        reduce: Callable[[sp.csr_array, Array], Array]
        reduce = partial(aggregate, each.statistic if last else "mean")
        if hop == 0 and each.evidence == "labels":
            reduce = weighted_sums
        if isinstance(nodes, slice):
            return reduce(matrix, self._follow(each, known, hop + 1, self.links, nodes))

        # Few nodes reach few others, and only those need a value.
        few = np.diff(matrix.indptr)[nodes].sum() < matrix.shape[1] / 2
        sources: Rows = reached(matrix[nodes]) if few else slice(None)
        values, results = self._follow(each, known, hop + 1, self.links, sources), []
        for part in chunks(len(nodes), matrix.nnz // self.size):
            links = matrix[nodes[part]]
            if cut is not None:
                ends = self.links.edges.pairs[links.indices] if of_edges else links.indices[:, None]
                links.data[(ends == cut[part].repeat(np.diff(links.indptr))[:, None]).any(1)] = 0
                links.eliminate_zeros()
            results.append(reduce(links[:, sources] if few else links, values))
        return np.concatenate(results) if results else reduce(matrix[:0, sources], values)

    def _message(self, each: Aggregate, known: Examples, rows: Rows) -> Array:
        """What the nodes or edges at the end of a path hand over."""
        match each.message:
            case "features":
                return np.ascontiguousarray(self.own[rows][:, : self.encoder.width_of(each)])
            case "degree":
                return aggregate("count", self.links.matrix(ANY), np.empty(0))[rows]
            case "position":  # a node that came after training has none to hand over
                positions = self.encoder.positions
                return np.pad(positions, [(0, self.size - len(positions)), (0, 0)])[rows]
            case "colours":
                assert self.encoder.colours is not None
                links = self.links.matrix(INSIDE)[rows][:, rows]
                return self.encoder.colours.marks(links, self.own[rows])
            case "edge columns":
                assert self.links.edges.columns is not None
                columns, wanted = self.links.edges.columns[rows], self.encoder.edge_columns_at(each)
                return columns if len(wanted) == columns.shape[1] else columns[:, wanted]
            case "labels":
                return self._labels(known, rows)
            case "propagated labels":
                seeds = self._labels(known, slice(None))
                spread = aggregate("mean", self.links.matrix(ANY), seeds)
                for _ in range(LABEL_STEPS - 2):
                    spread = aggregate("mean", self.links.matrix(ANY), 0.5 * (spread + seeds))
                return spread[rows]
        return np.empty(0)  # a count needs no values

    def _labels(self, known: Examples, nodes: Rows) -> Array:
        """[n, W + 1] the labels as a sure model would give them, then whether there is one."""
        places = np.full(self.size, -1, np.int32)
        places[known.nodes] = np.arange(len(known))
        places = places[nodes]
        labelled = np.flatnonzero(places >= 0)
        values = np.zeros((len(places), self.target.width + 1), np.float32)
        values[labelled, :-1] = dense(self.target.ideal(known.targets[places[labelled]]))
        values[labelled, -1] = 1
        return values
