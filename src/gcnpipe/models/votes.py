"""The known labels nearby as votes, for when there are hundreds of classes."""

from pathlib import Path
from typing import Self

import numpy as np
import torch

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.models.minimize import minimize
from gcnpipe.models.tabular import Rows, Tabular
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Target

CELLS = 5_000_000  # of the table: plenty for a few weights


class Votes(Tabular):
    """output = Σ weight · log(the class's share), over the neighbourhoods in the context

    All classes have the same weights. A linear model would need many labels of each to find that.
    """

    weights: Array  # [neighbourhoods]
    start: int  # the first label column

    def fit(self, problem: Problem) -> Self:
        assert problem.inputs.context is not None
        if not problem.target.is_one_class:
            raise UserError("votes needs one class for each node. Take it out of blend.members.")
        self.start = problem.inputs.context.label_free
        return super().fit(problem)

    def most_rows(self) -> int:
        return max(CELLS // self.inputs, 100)

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        votes = torch.from_numpy(self._votes(train.columns))
        loss = target.loss(train.targets, self.balanced)
        truth = torch.from_numpy(target.encode(train.targets))
        start = np.full(votes.shape[1], 0.5)
        self.weights = (
            minimize(lambda w: loss(w @ votes, truth), start, 20) if len(start) else start
        )

    def apply(self, columns: Array) -> Array:
        return self.weights.astype(np.float32) @ self._votes(columns)

    def importance(self) -> Array:
        return np.r_[np.zeros(self.start), abs(self.weights).repeat(self.width + 1)]

    def save(self, stem: Path) -> None:
        sizes = np.array([self.start, self.inputs, self.width])
        save_arrays(stem.with_suffix(".npz"), weights=self.weights, sizes=sizes)

    def load(self, stem: Path) -> Self:
        arrays = load_arrays(stem.with_suffix(".npz"))
        self.weights = arrays["weights"]
        self.start, self.inputs, self.width = arrays["sizes"].tolist()
        return self

    def _votes(self, columns: Array) -> Array:
        """[n, neighbourhoods, W] Each has a share for every class, then a count of labels."""
        count = (self.inputs - self.start) // (self.width + 1)
        shares = columns[:, self.start :].reshape(len(columns), count, self.width + 1)[:, :, :-1]
        return np.log(shares.clip(1e-12))
