"""Why a node got its prediction: take each likely cause away, and predict again.

Gradients only draw up the shortlist. What is reported is the measured effect of a removal.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch

from gcnpipe.data.arrays import Array
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.data.predictions import Predictions
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.prediction.edited_adjacency import EditedAdjacency
from gcnpipe.prediction.scorer import Scorer
from gcnpipe.tasks.presentation import Followed
from gcnpipe.tasks.target import Target

SHORTLIST, FEWEST_TRIED = 40, 3
TRIED_NODES = 500_000  # each cause that is tried means a pass over all that the node can see


@dataclass(frozen=True)
class Cause:
    number: int  # of the neighbour or the feature
    without: float  # the followed value once it is gone


@dataclass(frozen=True)
class Explanation:
    node: int
    followed: Followed
    value: float
    degree: int
    neighbours: list[Cause]  # the strongest first
    features: list[Cause]
    linked: str = "Neighbours"  # what to call those; of a whole graph, they are its nodes


class Probe:
    """One node's values, such as its class probabilities, with one cause at a time taken away."""

    def __init__(self, scorer: Scorer, target: Target, node: int) -> None:
        self.scorer, self.target, self.node, self._nodes = scorer, target, node, np.array([node])
        self.neighbourhoods = scorer.surroundings and scorer.neighbourhoods_of(node)
        self.inputs = scorer.inputs_for(self._nodes)
        self.batch = Batch.around(self.inputs, self._nodes, scorer.model.gnn.hops)
        of_gnn = scorer.model.gnn.predict_batch(self.batch)
        self._of_gnn = scorer.model.of_gnn(of_gnn)
        self.prediction = scorer.model.combine(of_gnn, self.inputs, self._nodes)
        self.answers = target.answer(self.prediction)

    def values(self, predictions: Predictions) -> Array:
        """In double precision, where probabilities near one stay distinct."""
        target = self.target
        return target.decide(predictions.mean(target.activate).astype(np.float64)).values

    def without_links(self, others: Array) -> Iterator[Array]:
        """With its link to each of `others` cut in turn. A whole graph's are to its nodes."""
        around, context = self.neighbourhoods, self.inputs.context
        rows = around.columns(self._nodes.repeat(len(others)), others) if around else None
        for place, other in enumerate(others.tolist()):
            inputs = self._cut_from(other)
            if context and rows is not None:
                inputs = inputs.with_columns(Overlaid(context.columns, self._nodes, rows[[place]]))
            yield self.values(self.scorer.model.predict(inputs, self._nodes))[0]

    def _cut_from(self, other: int) -> Inputs:
        inputs = self.inputs
        if inputs.owners is None:
            return replace(
                inputs, adjacency=EditedAdjacency.without_link(inputs.adjacency, self.node, other)
            )
        return replace(
            inputs, owners=np.where(np.arange(len(inputs.owners)) == other, -1, inputs.owners)
        )

    def without_feature(self, feature: int) -> Array:
        """With a feature at zero: on all the nodes that the GNN sees, and in the node's own row."""
        x: Features = self.batch.features
        if isinstance(x, Sparse):
            x = x.with_values(x.values * (x.pattern.columns != feature))
        else:
            x = x.index_fill(1, torch.tensor(feature), 0)
        model = self.scorer.model
        found = model.gnn.predict_batch(replace(self.batch, features=x))
        if self.neighbourhoods is None:
            return self.values(found)[0]
        row = self._row.copy()
        row[0, np.flatnonzero(self.neighbourhoods.encoder.projections[0].kept == feature)] = 0
        change = self._by_row(row) - self._by_row(self._row)
        return self._changed(change + model.of_gnn(found) - self._of_gnn)[0]

    def without_aggregates(self) -> Iterator[Array]:
        """With each context column that is not the node's own at its median, in turn."""
        if self.scorer.surroundings is None:
            return
        context = self.scorer.surroundings.context
        typical = context.typical
        changed = np.arange(context.own, len(typical))
        rows = self._row.repeat(len(changed), 0)
        rows[np.arange(len(changed)), changed] = typical[changed]
        yield from self._changed(self._by_row(rows) - self._by_row(self._row))

    @cached_property
    def _row(self) -> Array:
        assert self.inputs.context is not None
        return self.inputs.context.columns[self._nodes]

    def _by_row(self, rows: Array) -> Array:
        """What the members that read a single row add to the outputs, for each of these."""
        inputs = self.inputs.with_columns(rows)
        return self.scorer.model.of_members(inputs, np.arange(len(rows)), by_row=True)

    def _changed(self, changes: Array) -> Array:
        return self.values(Predictions.of_one_run(self.prediction.outputs[0] + changes))


def cause_names(scorer: Scorer, features: list[str]) -> list[str]:
    """By `Cause.number`: the features, then the context's aggregates."""
    context = scorer.surroundings and scorer.surroundings.context
    return features + (context.names[context.own :] if context else [])


def explain(scorer: Scorer, target: Target, node: int) -> list[Explanation]:
    """One explanation for each value that the calibrated target follows."""
    probe = Probe(scorer, target, node)
    return [_follow(probe, followed) for followed in target.followed(probe.answers)]


def _follow(probe: Probe, followed: Followed) -> Explanation:
    scorer, node, batch, output = probe.scorer, probe.node, probe.batch, followed.output
    value = float(probe.values(probe.prediction)[0, output])
    strength: Any = np.abs if followed.two_sided else np.positive
    by_node, by_feature = map(strength, _influence(probe, output))

    def ranked(outcomes: Iterable[tuple[int, Array]]) -> list[Cause]:
        causes = [Cause(int(number), float(values[output])) for number, values in outcomes]
        return sorted(causes, key=lambda cause: -strength(value - cause.without))[:SHORTLIST]

    graph = scorer.inputs.adjacency
    rows = [graph.rows(np.array([node]), direction) for direction in range(graph.directions)]
    linked = np.setdiff1d(np.concatenate([row.indices for row in rows]), node)
    if is_graph := scorer.inputs.owners is not None:
        linked = batch.sources
    tried = int(np.clip(TRIED_NODES / len(batch.sources), FEWEST_TRIED, SHORTLIST))
    neighbours = linked[: tried if probe.neighbourhoods else 0]
    if scorer.model.gnn.hops:
        influence = by_node[batch.sources.searchsorted(linked)]
        neighbours = linked[np.argsort(-influence, kind="stable")[:tried]]
    if is_graph and len(linked) == 1:  # without its only node there is no graph
        neighbours = linked[:0]
    features = np.argsort(-by_feature, kind="stable")[:tried]
    if not probe.neighbourhoods:  # trees may rely on one that the GNN's gradient speaks against
        features = features[by_feature[features] > 0]
    outcomes = [(feature, probe.without_feature(feature)) for feature in features.tolist()]
    outcomes += enumerate(probe.without_aggregates(), len(by_feature))
    return Explanation(
        node,
        followed,
        value,
        len(linked),
        ranked(zip(neighbours.tolist(), probe.without_links(neighbours), strict=True)),
        ranked(outcomes),
        "Nodes" if is_graph else "Neighbours",
    )


def _influence(probe: Probe, output: int) -> tuple[Array, Array]:
    """Gradient times input for one output's evidence, summed by node and by feature."""
    batch, x = probe.batch, probe.batch.features
    values = (x.values if isinstance(x, Sparse) else x).detach().requires_grad_()
    traced = replace(batch, features=x.with_values(values) if isinstance(x, Sparse) else values)
    shares = torch.zeros_like(values)
    for run in probe.scorer.model.gnn.runs:
        evidence = probe.target.evidence(run(traced)[0], output)
        shares += torch.autograd.grad(evidence, values)[0] * values.detach()
    if isinstance(x, Sparse):
        rows, columns, weights = x.pattern.rows.numpy(), x.pattern.columns.numpy(), shares.numpy()
        return np.bincount(rows, weights, x.shape[0]), np.bincount(columns, weights, x.shape[1])
    return shares.sum(1).numpy(), shares.sum(0).numpy()
