"""Why a node got its class: take each likely cause away, and predict again.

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

SHORTLIST = 40


@dataclass(frozen=True)
class Cause:
    number: int  # of the neighbour or the feature
    without: float  # the predicted class's probability once it is gone


@dataclass(frozen=True)
class Explanation:
    node: int
    predicted: int
    probability: float
    degree: int
    neighbours: list[Cause]  # the strongest support first
    features: list[Cause]


def explain(predictor: Predictor, node: int) -> Explanation:
    graph, hops = predictor.inputs.adjacency, predictor.ensemble.hops
    batch = Batch.around(predictor.inputs, np.array([node]), hops)
    [probabilities] = predictor.probabilities(batch)
    predicted = int(predictor.calibration.decide(probabilities[None])[0])
    by_node, by_feature = _influence(predictor, batch, predicted)

    def ranked(numbers: Array, outcomes: list[Array]) -> list[Cause]:
        # By the other classes' total, which stays distinct when the probability rounds to one.
        order = np.argsort([-np.delete(p, predicted).sum() for p in outcomes], kind="stable")
        return [Cause(int(numbers[i]), float(outcomes[i][predicted])) for i in order]

    rows = [graph.rows(np.array([node]), direction) for direction in range(graph.directions)]
    linked = np.setdiff1d(np.concatenate([row.indices for row in rows]), node)
    neighbours = linked[:0]
    if hops:
        strength = by_node[batch.sources.searchsorted(linked)]
        neighbours = linked[np.argsort(-strength, kind="stable")[:SHORTLIST]]
    features = np.argsort(-by_feature, kind="stable")[:SHORTLIST]
    features = features[by_feature[features] > 0]
    return Explanation(
        node,
        predicted,
        float(probabilities[predicted]),
        len(linked),
        ranked(neighbours, [without_link(predictor, node, int(other)) for other in neighbours]),
        ranked(features, [without_feature(predictor, batch, int(f)) for f in features]),
    )


def without_link(predictor: Predictor, node: int, other: int) -> Array:
    """The node's class probabilities with its link to `other` cut."""
    inputs = predictor.inputs
    cut = replace(inputs, adjacency=EditedAdjacency.without_link(inputs.adjacency, node, other))
    return predictor.probabilities(Batch.around(cut, np.array([node]), predictor.ensemble.hops))[0]


def without_feature(predictor: Predictor, batch: Batch, feature: int) -> Array:
    """Its class probabilities with a feature set to zero, on it and on all the nodes it sees."""
    x: Features = batch.features
    if isinstance(x, Sparse):
        x = x.with_values(x.values * (x.pattern.columns != feature))
    else:
        x = x.index_fill(1, torch.tensor(feature), 0)
    return predictor.probabilities(replace(batch, features=x))[0]


def _influence(predictor: Predictor, batch: Batch, predicted: int) -> tuple[Array, Array]:
    """Gradient times input for the predicted class's log odds, summed by node and by feature."""
    x = batch.features
    values = (x.values if isinstance(x, Sparse) else x).detach().requires_grad_()
    traced = replace(batch, features=x.with_values(values) if isinstance(x, Sparse) else values)
    shares = torch.zeros_like(values)
    for run in predictor.ensemble.runs:
        [logits] = run(traced)
        odds = logits[predicted] - logits[torch.arange(len(logits)) != predicted].logsumexp(0)
        shares += torch.autograd.grad(odds, values)[0] * values.detach()
    if isinstance(x, Sparse):
        rows, columns, weights = x.pattern.rows.numpy(), x.pattern.columns.numpy(), shares.numpy()
        return np.bincount(rows, weights, x.shape[0]), np.bincount(columns, weights, x.shape[1])
    return shares.sum(1).numpy(), shares.sum(0).numpy()
