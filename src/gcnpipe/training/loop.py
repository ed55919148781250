"""The training loop: one seed, from its first weights to its best."""

import math
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.target import Target
from gcnpipe.training.adam import Adam
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import Loader

SCORED_TRAIN_NODES = 2048  # at most, in a step: their score is only drawn


class Epoch(NamedTuple):
    train_loss: float
    validation_loss: float
    train_score: float  # by the target's first metric, as is the next
    validation_score: float
    selection_score: float  # the validation figure named by train.select; higher is better

    def beats(self, other: Epoch) -> bool:
        if self.selection_score == other.selection_score:
            return self.validation_loss < other.validation_loss
        return self.selection_score > other.selection_score


class Run:
    """All that changes as one seed trains, and so all that a checkpoint holds."""

    def __init__(self, job: Job, seed: int) -> None:
        self.job, self.seed = job, seed
        self.model = job.new_model(seed)
        self.optimizer = Adam(self.model, job.params)
        self.weights = list(self.model.state_dict().values())  # with batch norm's statistics
        self.best_weights = [weight.clone() for weight in self.weights]
        self.history: list[Epoch] = []
        self.best_epoch = 0  # an index into `history`

    @property
    def finished(self) -> bool:
        done, params = len(self.history), self.job.params
        return done >= params.epochs or 0 < params.patience < done - self.best_epoch


def train(run: Run, loader: Loader, log_train_metrics: bool = True) -> Iterator[Epoch]:
    """Train until the run is finished, yielding after each epoch."""
    model, optimizer, job = run.model, run.optimizer, run.job
    params, ranks, target = job.params, job.ranks, job.problem.target
    balanced, metric = params.objective.balanced, target.metrics[0]
    criterion = target.loss(job.problem.train.targets, balanced).to(job.device)
    validation_criterion = target.loss(job.problem.validation.targets, balanced).to(job.device)
    masks = DropoutMasks([run.seed, ranks.rank], job.device)
    teacher = None  # the outputs without dropout, for consistency training

    while not run.finished:
        epoch, losses, scores = len(run.history), [], []
        masks.start(epoch)

        # Train.
        for step in loader.steps(run.seed, epoch):
            if params.consistency and teacher is None:
                with torch.no_grad():
                    teacher = model(step.batch)  # [nodes, width]
            outputs = model(step.batch, masks)  # [nodes, width]
            labelled = step.labelled(outputs)  # [examples, width]
            loss = criterion(labelled, step.encoded_targets)
            losses.append(loss.item())
            if teacher is not None:
                gap = target.consistency(outputs, teacher, params.temperature, params.confidence)
                loss = loss + params.consistency * min(1, epoch / params.warmup) * gap
                teacher = None

            optimizer.zero_grad()
            loss.backward()
            ranks.average_gradients(optimizer.weights)
            optimizer.step()

            if log_train_metrics:
                every = math.ceil(len(step.targets) / SCORED_TRAIN_NODES)
                scores.append(_score(target, metric, step.targets, labelled, every))

        # Validate.
        step = loader.validation
        ranks.follow(run.weights)  # batch norm's statistics differ between ranks
        with torch.no_grad():
            outputs = model(step.batch)  # [nodes, width]
        ranks.follow([outputs])
        if loader.validates_every_node:
            teacher = outputs  # which saves the next step a pass
        labelled = step.labelled(outputs)  # [examples, width]
        validation_loss = validation_criterion(labelled, step.encoded_targets).item()
        _require_finite(sum(losses) + validation_loss, run)
        names = {metric, params.select} - {"loss"}
        score = {name: _score(target, name, step.targets, labelled) for name in names}
        if params.select == "loss":
            selection_score = -validation_loss
        else:
            selection_score = METRICS[params.select].sign * score[params.select]

        # Keep the best weights.
        train_score = fmean(scores or [0])
        result = Epoch(fmean(losses), validation_loss, train_score, score[metric], selection_score)
        run.history.append(result)
        if epoch == 0 or result.beats(run.history[run.best_epoch]):
            run.best_epoch = epoch
            for best, weight in zip(run.best_weights, run.weights, strict=True):
                best.copy_(weight)
        yield result


def _score(target: Target, metric: str, targets: Array, outputs: Tensor, every: int = 1) -> float:
    """Zero where these targets cannot measure the metric."""
    if metric not in target.defined_metrics(targets[::every]):
        return 0.0
    return target.measure_outputs(metric, targets[::every], outputs.numpy(force=True)[::every])


def _require_finite(loss: float, run: Run) -> None:
    if not math.isfinite(loss):
        raise UserError(
            f"the loss became NaN or infinite in epoch {len(run.history) + 1}. The likely cause "
            f"is a train.lr ({run.job.params.lr:g}) that is too high, or very large features or "
            "edge weights: lower it, or set normalize.features to unit."
        )
