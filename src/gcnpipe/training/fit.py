"""Train `train.runs` seeds of a model, then score every node."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm

from gcnpipe.data.arrays import Array
from gcnpipe.data.predictions import Predictions
from gcnpipe.nn.batch import Batch, LayerwiseInference, Runnable
from gcnpipe.nn.network import GNN
from gcnpipe.training.checkpoints import Checkpoints
from gcnpipe.training.job import Job
from gcnpipe.training.loaders import FullGraphLoader, Loader, NeighbourLoader
from gcnpipe.training.loop import Epoch, Run
from gcnpipe.training.machine import forked_map, threaded, tuned, usable_cores, using
from gcnpipe.training.plan import Plan, make_plan

Watcher = Callable[[Run], None]  # called after each epoch


@dataclass(frozen=True)
class Trained:
    task: Job
    plan: Plan
    runs: list[GNN]
    curves: list[Epoch]  # of the first run
    best_epoch: int  # of the first run, counted from one

    @cached_property
    def predictions(self) -> Predictions:
        inputs, device, runs = self.task.inputs, self.task.device, self.runs
        size = inputs.adjacency.size
        batch: Runnable
        if self.plan.sampled:
            batch = LayerwiseInference(inputs, self.task.model.hidden, device)
        else:
            batch = Batch.around(inputs, np.arange(size), self.task.hops, device)
        logits = np.empty((len(runs), size, self.task.target.width), np.float32)
        with torch.no_grad(), threaded(usable_cores()), using(device):
            for index, model in reversed(list(enumerate(runs))):
                output, embeddings = model.to(device).embed(batch)
                logits[index] = output.cpu().numpy()
                model.cpu()
        return Predictions(logits, embeddings.cpu().numpy())


def fit(
    task: Job,
    checkpoints: Path | None = None,
    progress: bool = False,
    watch: Watcher | None = None,
) -> Trained:
    plan, params = make_plan(task), task.params
    store = Checkpoints(checkpoints, task) if checkpoints else None
    shown = progress and task.ranks.leads
    title = "training on samples" if plan.sampled else "training"

    def one(index: int) -> tuple[list[Array], list[Epoch], int]:
        run = Run(feed, params.seed + index, log_train_metrics=index == 0)
        if store:
            store.resume(run)
        if shown and run.history:
            tqdm.write(f"Seed {run.seed} resumes after epoch {len(run.history)}.", sys.stderr)
        for _ in _epochs(run, title if shown and params.runs == 1 else None):
            run.epoch()
            if store:
                store.keep(run)
            if watch:
                watch(run)
        return [weight.cpu().numpy() for weight in run.best], run.history, run.best_epoch + 1

    with tuned(plan.threads, plan.large), using(task.device):
        feed: Loader = (
            NeighbourLoader(task, plan.exact_first_hop) if plan.sampled else FullGraphLoader(task)
        )
        many = plan.workers > 1
        jobs = forked_map(one, params.runs, plan.workers) if many else map(one, range(params.runs))
        bar = shown and params.runs > 1
        results = list(tqdm(jobs, title, params.runs, unit="run") if bar else jobs)

    runs = [task.new_model(0).cpu() for _ in results]
    for model, (weights, _, _) in zip(runs, results, strict=True):
        for tensor, values in zip(model.state_dict().values(), weights, strict=True):
            tensor.copy_(torch.from_numpy(values))
    return Trained(task, plan, runs, *results[0][1:])


def _epochs(run: Run, title: str | None) -> Iterator[None]:
    """Yield until the run is finished, under a progress bar if that has a title."""
    if not title:
        while not run.finished:
            yield
        return
    with tqdm(desc=title, total=run.params.epochs, initial=len(run.history), unit="epoch") as bar:
        for _ in _epochs(run, None):
            yield
            best = run.history[run.best_epoch].validation_score
            bar.set_postfix_str(
                f"validation {run.feed.task.target.metrics[0]} {best:.3f}", refresh=False
            )
            bar.update()
