"""Why a node got its prediction: take each likely cause away, and predict again.

Gradients only draw up the shortlist. What is reported is the measured effect of a removal.
"""

from dataclasses import dataclass, replace

import numpy as np
import torch

from gcnpipe.data.arrays import Array
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.prediction.edited import EditedAdjacency
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.tasks.presentation import Followed

SHORTLIST = 40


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


def explain(predictor: Predictor, node: int) -> list[Explanation]:
    """One explanation for each value that the target follows."""
    batch = Batch.around(predictor.inputs, np.array([node]), predictor.model.hops)
    values = predictor.target.followed(predictor.answer(batch))
    return [_follow(predictor, node, batch, followed) for followed in values]


def _follow(predictor: Predictor, node: int, batch: Batch, followed: Followed) -> Explanation:
    graph, output = predictor.inputs.adjacency, followed.output
    value = float(_values(predictor, batch)[output])
    strength = np.abs if followed.two_sided else np.positive
    by_node, by_feature = map(strength, _influence(predictor, batch, output))

    def ranked(numbers: Array, outcomes: list[Array]) -> list[Cause]:
        causes = [Cause(int(n), float(v[output])) for n, v in zip(numbers, outcomes, strict=True)]
        return sorted(causes, key=lambda cause: -strength(value - cause.without))

    rows = [graph.rows(np.array([node]), direction) for direction in range(graph.directions)]
    linked = np.setdiff1d(np.concatenate([row.indices for row in rows]), node)
    neighbours = linked[:0]
    if predictor.model.hops:
        influence = by_node[batch.sources.searchsorted(linked)]
        neighbours = linked[np.argsort(-influence, kind="stable")[:SHORTLIST]]
    features = np.argsort(-by_feature, kind="stable")[:SHORTLIST]
    features = features[by_feature[features] > 0]
    return Explanation(
        node,
        followed,
        value,
        len(linked),
        ranked(neighbours, [without_link(predictor, node, int(other)) for other in neighbours]),
        ranked(features, [without_feature(predictor, batch, int(f)) for f in features]),
    )


def without_link(predictor: Predictor, node: int, other: int) -> Array:
    """The node's values, such as class probabilities, with its link to `other` cut."""
    inputs = predictor.inputs
    cut = replace(inputs, adjacency=EditedAdjacency.without_link(inputs.adjacency, node, other))
    return _values(predictor, Batch.around(cut, np.array([node]), predictor.model.hops))


def without_feature(predictor: Predictor, batch: Batch, feature: int) -> Array:
    """Its values with a feature set to zero, on it and on all the nodes it sees."""
    x: Features = batch.features
    if isinstance(x, Sparse):
        x = x.with_values(x.values * (x.pattern.columns != feature))
    else:
        x = x.index_fill(1, torch.tensor(feature), 0)
    return _values(predictor, replace(batch, features=x))


def _values(predictor: Predictor, batch: Batch) -> Array:
    """In double precision, where probabilities near one stay distinct."""
    return predictor.target.decide(predictor.answer(batch).means.astype(np.float64)).values[0]


def _influence(predictor: Predictor, batch: Batch, output: int) -> tuple[Array, Array]:
    """Gradient times input for one output's evidence, summed by node and by feature."""
    x = batch.features
    values = (x.values if isinstance(x, Sparse) else x).detach().requires_grad_()
    traced = replace(batch, features=x.with_values(values) if isinstance(x, Sparse) else values)
    shares = torch.zeros_like(values)
    for run in predictor.model.runs:
        evidence = predictor.target.evidence(run(traced)[0], output)
        shares += torch.autograd.grad(evidence, values)[0] * values.detach()
    if isinstance(x, Sparse):
        rows, columns, weights = x.pattern.rows.numpy(), x.pattern.columns.numpy(), shares.numpy()
        return np.bincount(rows, weights, x.shape[0]), np.bincount(columns, weights, x.shape[1])
    return shares.sum(1).numpy(), shares.sum(0).numpy()
