"""What the models that read the context's columns have in common."""

from typing import NamedTuple, Self

import numpy as np

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.context import Context
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Target
from gcnpipe.training.params import TrainParams

SAMPLE_CELLS = 40_000_000  # of the training nodes' table: plenty for trees and a linear model
LONE_ROWS = 200  # training rows that are repeated without their neighbours, if there are so many


class Rows(NamedTuple):
    columns: Array  # [n, K]
    targets: Array


class Tabular:
    """It sees each node as one row. All that it knows of the graph is in the columns."""

    hops = 0
    inputs: int  # it reads so many of the context's first columns
    width: int
    size: int  # of the graph

    def __init__(self, like: TrainParams, with_labels: bool = True) -> None:
        self.seed, self.balanced, self.with_labels = like.seed, like.objective.balanced, with_labels

    def fit(self, problem: Problem) -> Self:
        context, rng = problem.inputs.context, np.random.default_rng(self.seed)
        assert context is not None
        self.inputs = len(context.names) if self.with_labels else context.label_free
        self.width, self.size = problem.target.width, len(context.columns)
        self.additive, self.patterns, most = context.additive, context.patterns, self.most_rows()
        train = problem.train.sample(most, rng)
        validation = problem.validation.sample(max(most // 4, 1), rng)
        copies = LONE_ROWS if context.lone and len(train) >= LONE_ROWS else 0
        rows = self._rows(context, train, train.sample(copies, rng))
        self.learn(problem.target, rows, self._rows(context, validation, validation[:0]))
        return self

    def _rows(self, context: Context, linked: Examples, lone: Examples) -> Rows:
        """A model that has never seen a node without neighbours would be sure of one, and wrong."""
        columns = context.columns[np.r_[linked.nodes, lone.nodes], : self.inputs]
        if len(lone):
            columns[len(linked) :, context.own :] = context.lone[: self.inputs - context.own]
        return Rows(columns, np.concatenate([linked.targets, lone.targets]))

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        assert inputs.context is not None
        outputs = np.empty((len(nodes), self.width), np.float32)
        for part in chunks(len(nodes), max(self.inputs, self.width)):
            outputs[part] = self.apply(inputs.context.columns[nodes[part]][:, : self.inputs])
        return Predictions.of_one_run(outputs)

    def most_rows(self) -> int:
        return SAMPLE_CELLS // self.inputs

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        raise NotImplementedError

    def apply(self, columns: Array) -> Array:
        raise NotImplementedError
