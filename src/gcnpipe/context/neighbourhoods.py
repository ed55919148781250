"""Compute the context columns of any nodes of one graph.

Every column is an aggregate over one last hop. What lies farther away reaches a node through the
messages that its neighbours hand over.
"""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from gcnpipe.context.aggregate import aggregate
from gcnpipe.context.encoder import ContextEncoder
from gcnpipe.context.plan import FOLDS, LABEL_STEPS, Aggregate, Message
from gcnpipe.context.relations import Relation
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import dense
from gcnpipe.tasks.target import Target

_OF_EDGES = ("edge rows", "edge columns")
_ECHOING = ("labels two hops away", "labels from afar")  # a node's own label would come back


class Neighbourhoods:
    def __init__(
        self,
        encoder: ContextEncoder,
        edges: EdgeList,
        own: Array,
        target: Target,
        known: Examples,
    ) -> None:
        """`own` [N, F] are the projected features. The `known` labels count as evidence."""
        self.encoder, self.edges, self.target, self.known = encoder, edges, target, known
        self.size, self.own = len(own), np.ascontiguousarray(own)
        self._matrices: dict[tuple[Relation, bool], sp.csr_array] = {}
        self._folds = np.full(self.size, FOLDS)  # a node with no known label has none to hide
        self._folds[known.nodes] = np.random.RandomState(0).permutation(len(known)) % FOLDS

    def columns(self, nodes: Array, without: Array | None = None) -> Array:
        """[n, K] for these nodes; each of them `without` its edges to one neighbour, if given."""
        widths = self.encoder.widths
        starts = np.cumsum([self.own.shape[1], *widths])
        table = np.empty((len(nodes), starts[-1]), np.float32)
        for part in chunks(len(nodes), starts[0]):
            table[part, : starts[0]] = self.own[nodes[part]]
        for each, start, width in zip(self.encoder.plan, starts, widths, strict=False):
            for rows, values in self._messages(each.message, nodes):
                for part in chunks(len(rows), width // 8):
                    some = rows[part]
                    links = self._links(
                        each, nodes[some], None if without is None else without[some]
                    )
                    table[some, start : start + width] = aggregate(each.statistic, links, values)
        return table

    def lone(self) -> list[float]:
        """The aggregates of a node with no neighbour: zeros, and the labels' overall shares.

        None are given if a node with a known label has no neighbour, as it is an example already.
        """
        if not np.diff(self._matrix(Relation()).indptr)[self.known.nodes].all():
            return []
        shares = [*self.target.ideal(self.known.targets).mean(0).tolist(), 0.0]
        return [
            value
            for each, width in zip(self.encoder.plan, self.encoder.widths, strict=True)
            for value in (shares if each.statistic == "share" else [0.0] * width)
        ]

    def _links(self, each: Aggregate, nodes: Array, without: Array | None) -> sp.csr_array:
        of_edges = each.message in _OF_EDGES
        links = self._matrix(each.relation, of_edges)[nodes]
        if without is not None:
            cut = without.repeat(np.diff(links.indptr))[:, None]
            ends = self.edges.pairs[links.indices] if of_edges else links.indices[:, None]
            links.data[(ends == cut).any(1)] = 0
            links.eliminate_zeros()
        return links

    def _matrix(self, relation: Relation, of_edges: bool = False) -> sp.csr_array:
        if (relation, of_edges) not in self._matrices:
            self._matrices[relation, of_edges] = (
                relation.edge_rows(self.edges, self.size)
                if of_edges
                else relation.neighbours(self.edges, self.size, self.encoder.weight_unit)
            )
        return self._matrices[relation, of_edges]

    def _messages(self, message: Message, nodes: Array) -> Iterator[tuple[Array, Array]]:
        """Rows of `nodes`, each time with the values that their neighbours hand to them."""
        if message not in _ECHOING:
            yield np.arange(len(nodes)), self._values(message)
            return
        for fold in np.unique(self._folds[nodes]):
            seeds = self._labels(self.known[self._folds[self.known.nodes] != fold])
            spread = self._mean(seeds)
            for _ in range(LABEL_STEPS - 2 if message == "labels from afar" else 0):
                spread = self._mean(0.5 * (spread + seeds))
            yield np.flatnonzero(self._folds[nodes] == fold), spread

    def _values(self, message: Message) -> Array:
        match message:
            case "features from afar":
                return self._mean(self.own)
            case "degree":
                return aggregate("count", self._matrix(Relation()), self.own)
            case "position":  # a node that came after training has none to hand over
                positions = self.encoder.positions
                return np.pad(positions, [(0, self.size - len(positions)), (0, 0)])
            case "edge columns":
                assert self.edges.columns is not None
                return self.edges.columns
            case "labels":
                return self._labels(self.known)
        return self.own

    def _labels(self, known: Examples) -> Array:
        """[N, W + 1] the labels as a sure model would give them, then whether there is one."""
        values = np.zeros((self.size, self.target.width + 1), np.float32)
        values[known.nodes, :-1] = dense(self.target.ideal(known.targets))
        values[known.nodes, -1] = 1
        return values

    def _mean(self, values: Array) -> Array:
        return aggregate("mean", self._matrix(Relation()), values)
