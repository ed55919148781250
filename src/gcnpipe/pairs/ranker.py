"""A trained model on a graph: it scores any pair, and ranks each node's shortlist."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch

from gcnpipe.core import layout
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs, NormalizeParams, normalize
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.data.pairs import pair_keys, random_pairs
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.data.predictions import Predictions
from gcnpipe.data.update import Update
from gcnpipe.models.blend import Blend
from gcnpipe.nn.batch import Batch
from gcnpipe.pairs.context import PairContext
from gcnpipe.pairs.graph import Nodes, PairGraph
from gcnpipe.pairs.reach import Describer, Reach, starting_in
from gcnpipe.tasks.links import target as links


class Ranked(NamedTuple):
    pairs: Array  # [n, 2] by source, the best first
    outputs: Array
    ranks: Array  # from one


@dataclass(frozen=True)
class Ranker:
    model: Blend
    graph: PairGraph
    normalize: NormalizeParams  # as in training
    trained_nodes: int

    @classmethod
    def as_trained(cls, model: Blend, known: PairContext, inputs: Inputs) -> Self:
        return cls(model, known.graph, inputs.params, known.graph.size)

    @classmethod
    def load(cls, data: Path, relation: PredictedRelation) -> Self:
        """From a project's data/ folder, on every edge that `prepare` wrote."""
        edges = EdgeList.load(data / layout.PREPARED.name)
        inputs = Inputs.load(data / layout.NORMALIZED.name)
        graph = PairGraph(relation, edges, Nodes.load(data))
        return cls(Blend.load(data), graph, inputs.params, graph.size)

    def after(self, update: Update) -> Self:
        """With the same weights and encoders."""
        graph, nodes = self.graph, self.graph.nodes
        features = Overlaid(nodes.features, update.nodes, update.features)[:]
        edges = graph.edges.without(update.removed).followed_by(update.edges)
        edges = edges._replace(times=None) if graph.edges.times is None else edges
        nodes = replace(nodes, sets=np.r_[nodes.sets, update.sets], features=features)
        return replace(self, graph=PairGraph(graph.relation, edges, nodes))

    @cached_property
    def describer(self) -> Describer:
        return Describer(self.graph)

    @cached_property
    def inputs(self) -> Inputs:
        edges, features = self.graph.edges, self.graph.nodes.features
        return normalize(edges.pairs, edges.weights, features, self.normalize)

    @cached_property
    def vectors(self) -> list[torch.Tensor]:
        """[N, hidden] for each run of the GNN."""
        inputs = self.inputs.with_identities(self.trained_nodes)
        batch = Batch.around(inputs, np.arange(self.graph.size), self.model.gnn.hops)
        with torch.no_grad():
            return [run.node_vectors(batch) for run in self.model.gnn.runs]

    def outputs(self, pairs: Array, columns: Array) -> Array:
        """[n] the blend's, given the pairs' context."""
        model, names = self.model, [""] * columns.shape[1]
        of_gnn = np.zeros((len(model.gnn.runs), len(pairs), 1), np.float32)
        parts = chunks(len(pairs), 16 * model.gnn.params.hidden) if model.weights["gnn"] else []
        for rows in parts:
            for number, (run, h) in enumerate(zip(model.gnn.runs, self.vectors, strict=True)):
                assert run.head is not None
                with torch.no_grad():
                    of_gnn[number, rows] = run.head(h, torch.from_numpy(pairs[rows]), None)[0]
        inputs = replace(self.inputs, context=Context(columns, names, names, 0, len(names)))
        found = model.combine(Predictions(of_gnn, pairs[:, :0]), inputs, np.arange(len(pairs)))
        return found.outputs[:, :, 0].mean(0)

    def score(self, pairs: Array) -> Array:
        """[n] the outputs for any pairs."""
        found = np.empty(len(pairs), np.float32)
        for reach, rows in self._by_source(pairs):
            found[rows] = self._score(reach, pairs[rows])
        return found

    def columns(self, pairs: Array) -> Array:
        """[n, K] the context of any pairs."""
        found = np.empty((len(pairs), len(self.describer.names)), np.float32)
        for reach, rows in self._by_source(pairs):
            found[rows] = reach.columns(pairs[rows])
        return found

    @cached_property
    def typical(self) -> Array:
        """[K] each column's median, over pairs drawn at random."""
        pairs = random_pairs(*self.graph.sides, 200, np.random.default_rng(0))
        return np.median(self.columns(pairs), axis=0)

    def _by_source(self, pairs: Array) -> Iterator[tuple[Reach, Array]]:
        """Each batch of the pairs' first nodes, with the rows that start in it."""
        order = pairs[:, 0].argsort(kind="stable")
        ordered = pairs[order]
        for reach in self.describer.reaches(np.unique(pairs[:, 0])):
            yield reach, order[starting_in(reach.sources, ordered)]

    def suggest(self, sources: Array, count: int = links.SUGGESTED) -> Iterator[Ranked]:
        """The best of each shortlist, for a batch of these ascending nodes at a time."""
        for reach in self.describer.reaches(sources):
            ranked = self._rank(reach)
            yield Ranked(*(column[ranked.ranks <= count] for column in ranked))

    def judge(self, part: Examples) -> Predictions:
        """The outputs of the `Links` target, for hidden links that the graph lacks."""
        hidden, rivals = part.targets[:, links.LINK], part.targets[:, links.NON_LINK]
        back = hidden[:, ::-1] if self.graph.relation.is_mutual else hidden
        asked = np.concatenate([hidden, back, rivals])
        ranks, scores = np.full(len(asked), np.inf), np.empty(len(asked))
        usual = np.full((len(asked), links.SUGGESTED), -np.inf)
        for reach, rows in self._by_source(asked):
            ranked, scores[rows] = self._rank(reach), self._score(reach, asked[rows])
            found, listed = _matches(pair_keys(asked[rows]), pair_keys(ranked.pairs))
            ranks[rows[found]] = ranked.ranks[listed]
            best = np.full((len(reach.sources), links.SUGGESTED), -np.inf)
            top = ranked.ranks <= links.SUGGESTED
            at = reach.sources.searchsorted(ranked.pairs[top, 0]), ranked.ranks[top] - 1
            best[at] = ranked.outputs[top]
            usual[rows] = best[reach.sources.searchsorted(asked[rows, 0])]
        (out, back, _), (own, _, theirs) = np.split(ranks, 3), np.split(scores, 3)
        sources = len(self.graph.sides[0])
        return links.as_outputs(np.c_[out, back], own, theirs, sources, np.split(usual, 3)[2])

    def _score(self, reach: Reach, pairs: Array) -> Array:
        columns = reach.columns(pairs) if self.model.members else np.empty((len(pairs), 0))
        return self.outputs(pairs, columns)

    def _rank(self, reach: Reach) -> Ranked:
        pairs = reach.shortlist
        outputs = self._score(reach, pairs)
        order = np.lexsort((-outputs, pairs[:, 0]))
        ranks = np.arange(1, len(pairs) + 1) - pairs[:, 0].searchsorted(pairs[:, 0])
        return Ranked(pairs[order], outputs[order], ranks)


def _matches(wanted: Array, keys: Array) -> tuple[Array, Array]:
    """The places of the `wanted` that are among the keys, and where they are among those."""
    found, order = np.flatnonzero(np.isin(wanted, keys)), keys.argsort()
    return found, order[keys.searchsorted(wanted[found], sorter=order)]
