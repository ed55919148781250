"""Train `train.runs` seeds of a network, then score every node."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from gcnpipe.core.progress import progress
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.predictions import Predictions
from gcnpipe.nn.batch import Batch, Runnable
from gcnpipe.nn.layerwise import LayerwiseInference
from gcnpipe.nn.network import GNN
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.training.checkpoints import Checkpoints
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.full_graph import FullGraphLoader
from gcnpipe.training.loaders.many_graphs import GraphLoader
from gcnpipe.training.loaders.neighbours import NeighbourLoader
from gcnpipe.training.loaders.pairs import PairLoader
from gcnpipe.training.loaders.step import Loader
from gcnpipe.training.loop import Epoch, Run, train
from gcnpipe.training.machine import deterministic, flushing_denormals, threaded, usable_cores
from gcnpipe.training.memory_plan import Plan, make_plan
from gcnpipe.training.process import reusing_memory
from gcnpipe.training.workers import can_fork, forked_map, threaded_map

LOADERS: dict[str, Callable[[Job], Loader]] = {"graph": GraphLoader, "pair": PairLoader}

Watcher = Callable[[Run], None]  # called after each epoch


@dataclass(frozen=True)
class Trained:
    job: Job
    plan: Plan
    runs: list[GNN]  # on the CPU, each with its best epoch's weights
    curves: list[Epoch]  # of the first run
    best_epoch: int  # of the first run, counted from one

    @cached_property
    def predictions(self) -> Predictions:
        """For every node, or for every pair of the problem."""
        job, inputs = self.job, self.job.problem.inputs
        size, target = inputs.rows, job.problem.target
        outputs, embedded = np.zeros((len(self.runs), size, target.width), np.float32), []
        with torch.no_grad(), threaded(usable_cores()), deterministic(job.device):
            for rows, batch in self._batches():
                for index, model in reversed(list(enumerate(self.runs))):  # to end on the first run
                    output, embeddings = model.to(job.device).embed(batch)
                    outputs[index, rows] = output.numpy(force=True)
                    model.cpu()
                embedded.append(embeddings.numpy(force=True))
        if inputs.unit == "node":
            return Predictions(outputs, embedded[0])
        larger = np.concatenate(embedded)
        return Predictions(outputs, np.pad(larger, [(0, size - len(larger)), (0, 0)]))

    def _batches(self) -> Iterator[tuple[slice, Runnable]]:
        job, inputs = self.job, self.job.problem.inputs
        if self.plan.sampled:
            yield slice(None), LayerwiseInference(inputs, job.model.hidden, job.device)
        elif inputs.owners is None:
            yield slice(None), Batch.around(inputs, np.arange(inputs.rows), job.hops, job.device)
        else:  # the graphs come first
            graphs = np.flatnonzero(inputs.owners < 0)
            for rows in chunks(len(graphs), job.model.hidden * len(inputs.owners) // len(graphs)):
                yield rows, Batch.around(inputs, graphs[rows], job.hops, job.device)


class _Result(NamedTuple):
    """What a worker hands back of a run."""

    weights: list[Array]
    curves: list[Epoch]
    best_epoch: int


def fit(
    job: Job,
    checkpoints: Path | None = None,
    show_progress: bool = False,
    watch: Watcher | None = None,
    own_process: bool = False,
) -> Trained:
    """With `own_process`, as in a stage, it may fork and tune the allocator. That changes only
    how long it takes.
    """
    plan, params = make_plan(job), job.params
    store = Checkpoints(checkpoints, job) if checkpoints else None
    shown = show_progress and job.ranks.leads
    title = "training on samples" if plan.sampled else "training"
    abandoned = threading.Event()

    def train_one(index: int) -> _Result:
        run = Run(job, params.seed + index)
        if store:
            store.resume(run)
        if shown and run.history:
            tqdm.write(f"Seed {run.seed} resumes after epoch {len(run.history)}.", sys.stderr)
        epochs = train(run, loader, log_train_metrics=index == 0)
        for _ in _with_bar(epochs, run, title) if shown and params.runs == 1 else epochs:
            if store:
                store.keep(run)
            if watch:
                watch(run)
            if abandoned.is_set():
                break
        weights = [weight.numpy(force=True) for weight in run.best_weights]
        return _Result(weights, run.history, run.best_epoch + 1)

    with ExitStack() as stack:
        stack.callback(abandoned.set)  # after an error or Ctrl-C, stops the runs in other threads
        if own_process:
            stack.enter_context(reusing_memory(plan.large))
        stack.enter_context(threaded(plan.threads))
        stack.enter_context(flushing_denormals())
        stack.enter_context(deterministic(job.device))
        stack.enter_context(torch.enable_grad())
        loader = _loader(job, plan)
        each = _map(train_one, params.runs, plan, own_process)
        bar = shown and params.runs > 1
        results = list(progress(each, title, total=params.runs, unit="run") if bar else each)

    runs = [_restored(job, result.weights) for result in results]
    return Trained(job, plan, runs, results[0].curves, results[0].best_epoch)


def _loader(job: Job, plan: Plan) -> Loader:
    if loader := LOADERS.get(job.problem.inputs.unit):
        return loader(job)
    return NeighbourLoader(job, plan.exact_first_hop) if plan.sampled else FullGraphLoader(job)


def _map(work: Callable[[int], _Result], count: int, plan: Plan, fork: bool) -> Iterator[_Result]:
    """Whichever way they go, the runs have `plan.threads` each, and so give the same bytes."""
    if plan.workers > 1 and fork and can_fork():
        return forked_map(work, count, plan.workers)
    if plan.workers > 1 and not plan.small:  # on a small graph, threads only wait for the GIL
        return threaded_map(work, count, plan.workers)
    return map(work, range(count))


def _with_bar(epochs: Iterator[Epoch], run: Run, title: str) -> Iterator[Epoch]:
    metric = METRICS[run.job.problem.target.metrics[0]]
    part = "validation" if run.job.problem.is_validated else "training"
    total, done = run.job.params.epochs, len(run.history)
    with progress(epochs, title, total=total, initial=done, unit="epoch") as bar:
        for epoch in bar:
            best = run.history[run.best_epoch].validation_score
            bar.set_postfix_str(f"{part} {metric.title} {best:.3f}", refresh=False)
            yield epoch


def _restored(job: Job, weights: list[Array]) -> GNN:
    model = job.new_model(0).cpu()
    for tensor, values in zip(model.state_dict().values(), weights, strict=True):
        tensor.copy_(torch.from_numpy(values))
    return model
