"""Simple rivals that a model should beat."""

from dataclasses import replace
from typing import Self

import numpy as np
import scipy.sparse as sp
import torch

from gcnpipe.context.projection import Projection
from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.matrices import dense
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.gnn import GNNModel
from gcnpipe.models.trees import Trees
from gcnpipe.nn.batch import CPU
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.params import ModelParams
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.params import TrainParams

MOST_NODES = 20_000  # of each part: plenty for a small model of the features
TREES_EFFORT = 0.15  # of a member's; it tells only with tens of classes and many labels
MANY_OUTPUTS = 100
STEPS = 20
SPREAD = 0.9  # the share of a node's score that comes from its neighbours
OUTPUTS_AT_ONCE = 63  # bounds memory; with the column of ones, they fill whole vector registers


class Constant:
    """One answer for every node: the commonest class, the labels' frequencies, or a number."""

    def fit(self, problem: Problem) -> Self:
        known = problem.train | problem.validation  # train alone may hold 20 of every class
        self.outputs = problem.target.constant(known.targets)
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        return Predictions.of_one_run(
            np.broadcast_to(self.outputs, (len(nodes), len(self.outputs)))
        )


class FeaturesOnly:
    """A small MLP. Its settings are its own, so that it stays a fixed mark to measure against."""

    def __init__(self, like: TrainParams) -> None:
        recipe = RECIPES["mlp"]
        goal = {"seed": like.seed, "select": like.select, "class_weights": like.class_weights}
        self.mlp = GNNModel(ModelParams.parse(recipe.model), TrainParams.parse(recipe.train | goal))

    def fit(self, problem: Problem) -> Self:
        if problem.target.width > MANY_OUTPUTS:  # then small batches learn as much in far less time
            self.mlp.training = self.mlp.training.replace(sampling="always", epochs=10)
        self.mlp.fit(problem.sampled(MOST_NODES, self.mlp.training.seed))
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        features, width = inputs.features, self.mlp.target.width
        outputs = np.empty((len(nodes), width), np.float32)
        per_node = features.size // features.shape[0] + self.mlp.params.hidden + width
        for rows in chunks(len(nodes), per_node):
            part = Inputs.of_rows(features[nodes[rows]])
            outputs[rows] = self.mlp.predict(part, np.arange(part.adjacency.size)).outputs[0]
        return Predictions.of_one_run(outputs)


class TreesOnFeatures:
    """Boosted trees on the node's own columns, which is what a table's owner would try first."""

    def __init__(self, like: TrainParams) -> None:
        trees = Trees(like)
        trees.effort = TREES_EFFORT
        self.trees: Trees | Constant = trees

    def fit(self, problem: Problem) -> Self:
        few = problem.sampled(MOST_NODES)
        self.projection = Projection.fit(few.inputs.features)
        if not self.projection.width:  # only other tables have columns
            self.trees = Constant()
        self.trees.fit(
            replace(few, inputs=Inputs.of_rows(self.projection.apply(few.inputs.features)))
        )
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        rows = Inputs.of_rows(self.projection.apply(inputs.features[nodes]))
        return self.trees.predict(rows, np.arange(len(nodes)))


class LabelPropagation:
    """Repeat F ← α Â F + (1 - α) Y, with Y the training labels (Zhou et al., 2004).

    Divided by how much of any label arrives, that is a weighted mean of the labels nearby. A node
    that none reaches gets the mean of them all.
    """

    def fit(self, problem: Problem) -> Self:
        self.target, self.nodes = problem.target, problem.train.nodes
        self.labels = sp.csc_array(problem.target.ideal(problem.train.targets))
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        graph, width = inputs.adjacency, self.labels.shape[1]
        links = Sparse.from_scipy(graph.matrix * np.float32(SPREAD / graph.directions), CPU)
        means = np.empty((len(nodes), width), np.float32)
        for start in range(0, width, OUTPUTS_AT_ONCE):
            columns = slice(start, start + OUTPUTS_AT_ONCE)
            labels = dense(self.labels[:, columns])
            seeds = np.c_[labels, np.ones(len(labels), np.float32)]
            spread = self._spread(graph, links, seeds)[nodes]
            means[:, columns] = labels.mean(0)
            arrived = spread[:, -1:]
            np.divide(spread[:, :-1], arrived, out=means[:, columns], where=arrived > 0)
        return Predictions.of_one_run(self.target.deactivate(means))

    def _spread(self, graph: Adjacency, links: Sparse, seeds: Array) -> Array:
        spread = np.zeros((graph.size, seeds.shape[1]), np.float32)
        rows, columns = seeds.nonzero()
        places, values = (self.nodes[rows], columns), seeds[rows, columns]
        spread[places] = values
        for _ in range(STEPS):
            spread = (links @ torch.from_numpy(spread)).numpy()
            if graph.directions == 2:
                spread = spread[: graph.size] + spread[graph.size :]
            spread[places] += (1 - SPREAD) * values
        return spread
