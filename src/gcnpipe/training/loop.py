"""One training run: a model, a seed, and the epochs from its first weights to its best."""

import math
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnpipe.core.errors import UserError
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.tasks import scoring
from gcnpipe.training.adam import Adam
from gcnpipe.training.loaders import Loader, Step
from gcnpipe.training.losses import consistency_gradient


class Epoch(NamedTuple):
    train_loss: float
    validation_loss: float
    train_accuracy: float
    validation_accuracy: float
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
        known = np.r_[task.train.labels, task.validation.labels]
        self._positive = scoring.positive_class(known, len(task.classes))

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
        teacher = self._teacher(step.batch) if self.params.consistency else None
        logits = self.model.forward(step.batch, self.noise)  # [nodes, classes]
        gradient, figures = self._gradient(logits.detach(), step, teacher)
        logits.data = gradient  # lets go of their values, which the backward pass does not read
        self.adam.step(self.ranks.average(_backward(logits, gradient, self.adam.weights)))
        return figures

    def _gradient(
        self, logits: Tensor, step: Step, teacher: Tensor | None
    ) -> tuple[Tensor, tuple[float, float]]:
        """The loss's gradient, then the loss and accuracy."""
        params, rows = self.params, step.labelled
        log_p = logits.t().log_softmax(0)  # [classes, nodes]
        labelled = _labelled(log_p, step)
        gradient = step.loss.gradient(labelled)
        if teacher is not None:
            weight = params.consistency * min(1, len(self.history) / params.warmup)
            pull = consistency_gradient(log_p, teacher, params).mul_(weight)
            gradient = pull.add_(gradient) if rows is None else pull.index_add_(1, rows, gradient)
        if not self.log_train_metrics:
            return gradient.t(), (0.0, 0.0)
        accuracy = scoring.accuracy(step.loss.labels, labelled.cpu().numpy().argmax(0))
        return gradient.t(), (step.loss(labelled), accuracy)

    def _teacher(self, batch: Batch) -> Tensor:
        """The noise-free prediction. On the whole graph, validation has just made it."""
        if batch is self.feed.validation.batch and self._checked is not None:
            return self._checked
        return self._predict(batch)

    def _predict(self, batch: Batch) -> Tensor:
        with torch.no_grad():
            return self.model.forward(batch).t().log_softmax(0)

    def _validate(self, train_loss: float, train_accuracy: float) -> Epoch:
        step = self.feed.validation
        self.ranks.follow(self.weights)  # batch norm's statistics differ between ranks
        self._checked = self._predict(step.batch)
        self.ranks.follow([self._checked])
        log_p = _labelled(self._checked, step)
        loss, labels, scores = step.loss(log_p), step.loss.labels, log_p.cpu().numpy()
        predicted, select = scores.argmax(0), self.params.select
        accuracy = scoring.accuracy(labels, predicted)
        if select == "accuracy":
            selection_score = accuracy
        elif select == "balanced_accuracy":
            selection_score = scoring.balanced_accuracy(labels, predicted)
        elif select == "roc_auc" and np.ptp(labels):
            selection_score = scoring.roc_auc(
                labels == self._positive, np.exp(scores[self._positive])
            )
        else:
            selection_score = -loss
        return Epoch(train_loss, loss, train_accuracy, accuracy, selection_score)


def _backward(output: Tensor, gradient: Tensor, weights: list[Tensor]) -> list[Tensor]:
    """`torch.autograd.grad`, less the shape check for which it imports SymPy (half a second)."""
    engine = torch.autograd.Variable._execution_engine
    return list(
        engine.run_backward((output,), (gradient,), False, False, tuple(weights), False, False)
    )


def _labelled(log_p: Tensor, step: Step) -> Tensor:
    return log_p if step.labelled is None else log_p.index_select(1, step.labelled)
