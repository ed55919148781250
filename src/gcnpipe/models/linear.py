"""A linear model with a ridge penalty: logistic regression for classes and labels."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.models.minimize import minimize
from gcnpipe.models.tabular import Rows, Tabular
from gcnpipe.nn.kernels.products import matmul
from gcnpipe.tasks.target import Target

PENALTIES = (1, 0.1, 0.01, 0.001, 0.0001)
STRONGEST = 5000  # penalty x rows; many rows never call for a strong one
STEPS = 25  # for each penalty, starting from the weights for the one before
MOST_ROWS = 500_000
CLIP = 6  # standard deviations
LONGEST_STEP = 1e9  # rows x columns x outputs; above it, a sample of the rows


class Linear(Tabular):
    mean: Array  # [K]
    spread: Array  # [K]
    weights: Array  # [1 + K, W] the bias comes first

    def most_rows(self) -> int:
        return min(
            super().most_rows(), MOST_ROWS, max(int(LONGEST_STEP / self.inputs / self.width), 1000)
        )

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        """A graph's number is often a sum over its nodes, which rare patterns would only blur."""
        self.mean, spread = train.columns.mean(0), train.columns.std(0)
        self.spread = np.where(spread > 1e-5 * abs(self.mean), spread, np.inf).astype(np.float32)
        widths = {self.inputs, self.inputs - self.patterns * target.adds_up} - {0}
        fits = [self._on_first(width, target, train, validation) for width in sorted(widths)]
        weights, _ = min(fits, key=lambda fit: fit[1])
        self.weights = np.pad(weights, [(0, 1 + self.inputs - len(weights)), (0, 0)])

    def _on_first(
        self, columns: int, target: Target, train: Rows, validation: Rows
    ) -> tuple[Array, float]:
        """Weights and their validation loss. The penalty weakens for as long as that falls."""

        def loss_on(rows: Rows) -> Callable[[Tensor], Tensor]:
            x = self._standard(rows.columns)[:, :columns].contiguous()
            y = torch.from_numpy(target.encode(rows.targets))
            loss = target.loss(rows.targets, self.balanced)
            return lambda weights: loss(matmul(x, weights[1:]) + weights[0], y)

        train_loss, validation_loss = loss_on(train), loss_on(validation)
        best, lowest = np.zeros((1 + columns, self.width), np.float32), np.inf
        for penalty in (p for p in PENALTIES if p * len(train.targets) <= STRONGEST):
            weights = minimize(_penalised(train_loss, penalty), best, STEPS)
            if (loss := validation_loss(torch.from_numpy(weights)).item()) >= lowest:
                break
            best, lowest = weights, loss
        return best, lowest

    def apply(self, columns: Array) -> Array:
        weights = torch.from_numpy(self.weights)
        return (matmul(self._standard(columns), weights[1:]) + weights[0]).numpy()

    def importance(self) -> Array:
        return (self.weights[1:] ** 2).sum(1)

    def save(self, stem: Path) -> None:
        save_arrays(
            stem.with_suffix(".npz"), mean=self.mean, spread=self.spread, weights=self.weights
        )

    def load(self, stem: Path) -> Self:
        arrays = load_arrays(stem.with_suffix(".npz"))
        self.mean, self.spread, self.weights = arrays["mean"], arrays["spread"], arrays["weights"]
        self.inputs, self.width = len(self.mean), self.weights.shape[1]
        return self

    def _standard(self, columns: Array) -> Tensor:
        return torch.from_numpy(((columns - self.mean) / self.spread).clip(-CLIP, CLIP))


def _penalised(loss: Callable[[Tensor], Tensor], penalty: float) -> Callable[[Tensor], Tensor]:
    return lambda weights: loss(weights) + penalty * weights[1:].square().sum() / 2
