"""What the models that read the context's columns have in common."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Target

SAMPLE_CELLS = 40_000_000  # of the training nodes' table: plenty for trees and a linear model


class Rows(NamedTuple):
    columns: Array  # [n, K]
    targets: Array


class Tabular:
    """It sees each node as one row. All that it knows of the graph is in the columns."""

    inputs: int  # it reads so many of the context's first columns
    width: int
    size: int  # of the graph

    def __init__(self, seed: int = 0, balanced: bool = False, with_labels: bool = True) -> None:
        self.seed, self.balanced, self.with_labels = seed, balanced, with_labels

    def fit(self, problem: Problem) -> Self:
        context, rng = problem.inputs.context, np.random.default_rng(self.seed)
        assert context is not None
        self.inputs = len(context.names) if self.with_labels else context.label_free
        self.width, self.size = problem.target.width, len(context.columns)
        most = self.most_rows()
        parts = problem.train.sample(most, rng), problem.validation.sample(max(most // 4, 1), rng)
        rows = [Rows(context.columns[p.nodes, : self.inputs], p.targets) for p in parts]
        self.learn(problem.target, *rows)
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        assert inputs.context is not None
        return Predictions.of_one_run(self.outputs(inputs.context.columns, nodes))

    def outputs(self, columns: Array, rows: Array) -> Array:
        """[n, W] for these rows of a table."""
        outputs = np.empty((len(rows), self.width), np.float32)
        for part in chunks(len(rows), max(self.inputs, self.width)):
            outputs[part] = self.apply(columns[rows[part], : self.inputs])
        return outputs

    def most_rows(self) -> int:
        return SAMPLE_CELLS // self.inputs

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        raise NotImplementedError

    def apply(self, columns: Array) -> Array:
        raise NotImplementedError

    def importance(self) -> Array:
        """[inputs] how much it relies on each column, in any unit."""
        raise NotImplementedError

    def save(self, stem: Path) -> None:
        raise NotImplementedError

    def load(self, stem: Path) -> Self:
        raise NotImplementedError
