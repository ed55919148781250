"""One training run: a model, a seed, and the epochs from its first weights to its best."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnpipe.core.errors import UserError
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.training.adam import Adam
from gcnpipe.training.loaders import Loader, Step


class Epoch(NamedTuple):
    train_loss: float
    validation_loss: float
    train_score: float
    validation_score: float
    selection_score: float  # the validation figure named by train.select; higher is better


class Run:
    def __init__(self, feed: Loader, seed: int, log_train_metrics: bool = True) -> None:
        """Unless it is `charted`, a run saves time by leaving its training figures at zero."""
        task = feed.task
        self.feed, self.seed, self.params, self.ranks = feed, seed, task.params, task.ranks
        self.model, self.log_train_metrics = task.new_model(seed), log_train_metrics
        self.noise = DropoutMasks([seed, task.ranks.rank], task.device)
        self.adam = Adam(self.model, task.params)
        self.weights = list(self.model.state_dict().values())
        self.best = [weight.clone() for weight in self.weights]
        self.history: list[Epoch] = []
        self.best_epoch = 0
        self._checked: Tensor | None = None  # the latest validation pass
        self.target, balanced = task.target, task.params.objective.balanced
        self.loss = self.target.loss(task.train.targets, balanced).to(task.device)
        self.validation_loss = self.target.loss(task.validation.targets, balanced).to(task.device)

    @property
    def finished(self) -> bool:
        done, params = len(self.history), self.params
        return done >= params.epochs or 0 < params.patience < done - self.best_epoch

    def epoch(self) -> None:
        """Train, validate, and keep the weights if they are the best so far."""
        done, figures = len(self.history), []
        self.noise.start(done)
        for step in self.feed.steps(self.seed, done):
            figures.append(self._learn(step))
        loss, accuracy = figures[0] if len(figures) == 1 else np.mean(figures, 0).tolist()
        self.record(self._validate(loss, accuracy))
        if self.best_epoch == done:
            torch._foreach_copy_(self.best, self.weights)

    def record(self, epoch: Epoch) -> None:
        if not math.isfinite(epoch.train_loss + epoch.validation_loss):
            raise UserError(
                f"the loss became NaN or infinite in epoch {len(self.history) + 1}. The likely "
                f"cause is a train.lr ({self.params.lr:g}) that is too high, or very large "
                "features or edge weights: lower it, or set normalize.features to unit."
            )
        self.history.append(epoch)
        best = self.history[self.best_epoch]
        if (epoch.selection_score, -epoch.validation_loss) > (
            best.selection_score,
            -best.validation_loss,
        ):
            self.best_epoch = len(self.history) - 1

    def _learn(self, step: Step) -> tuple[float, float]:
        params = self.params
        teacher = self._teacher(step.batch) if params.consistency else None
        outputs = self.model.forward(step.batch, self.noise)  # [nodes, width]
        labelled = _labelled(outputs, step)
        loss = total = self.loss(labelled, step.targets)
        if teacher is not None:
            weight = params.consistency * min(1, len(self.history) / params.warmup)
            pull = self.target.consistency(outputs, teacher, params.temperature, params.confidence)
            total = loss + weight * pull
        self.model.zero_grad()
        total.backward()
        self.adam.step(
            self.ranks.average([w.grad for w in self.adam.weights if w.grad is not None])
        )
        if not self.log_train_metrics:
            return 0.0, 0.0
        return loss.item(), self._measure(self.target.metrics[0], labelled.detach(), step)

    def _measure(self, metric: str, outputs: Tensor, step: Step) -> float:
        targets = step.examples.targets
        if metric not in self.target.defined_metrics(targets):
            return 0.0
        return self.target.measure_outputs(metric, targets, outputs.cpu().numpy())

    def _teacher(self, batch: Batch) -> Tensor:
        """The noise-free prediction. On the whole graph, validation has just made it."""
        if batch is self.feed.validation.batch and self._checked is not None:
            return self._checked
        return self._predict(batch)

    def _predict(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            return self.model.forward(batch)

    def _validate(self, train_loss: float, train_accuracy: float) -> Epoch:
        step = self.feed.validation
        self.ranks.follow(self.weights)  # batch norm's statistics differ between ranks
        self._checked = self._predict(step.batch)
        self.ranks.follow([self._checked])
        outputs, select = _labelled(self._checked, step), self.params.select
        loss = self.validation_loss(outputs, step.targets).item()
        score = self._measure(self.target.metrics[0], outputs, step)
        selection = (
            -loss
            if select == "loss"
            else METRICS[select].sign * self._measure(select, outputs, step)
        )
        return Epoch(train_loss, loss, train_accuracy, score, selection)


def _labelled(outputs: Tensor, step: Step) -> Tensor:
    return outputs if step.labelled is None else outputs.index_select(0, step.labelled)
