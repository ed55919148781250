"""What `init` chooses, beside its rivals: `python -m benchmarks.untuned [SPLITS] [GRAPH ...]`."""

import sys
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import torch

from benchmarks import datasets, script
from gcnpipe import steps
from gcnpipe.data.matrices import dense
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.baselines import LabelPropagation
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.process import set_environment
from gcnpipe.training.workers import forked_map


def gcn_alone(choices: steps.Choices, ours: steps.Fitted) -> Predictions:
    """On most graphs the blend has already trained it."""
    settings, gnn = datasets.general_gcn(choices), ours.model.gnn
    if (gnn.params, gnn.training) == (settings.model, settings.train):
        return gnn.trained.predictions
    return steps.fit(choices, settings, CalibrateParams(), own_process=True).predictions


def lightgbm_script(choices: steps.Choices, problem: Problem) -> Predictions:
    target, train, validation = problem.target, problem.train, problem.validation
    prepared, labels = choices.prepared, dense(target.ideal(train.targets))
    table = script.columns(prepared.graph.edges, prepared.features, train.nodes, labels)
    goals = (target.boosting(part.targets, False) for part in (train, validation))
    scores = []
    for goal, held_out in zip(*goals, strict=True):
        parts = (table[train.nodes], goal.labels), (table[validation.nodes], held_out.labels)
        scores.append(script.boost(goal.params, *parts, table))
    raw = np.column_stack(scores).astype(np.float32)
    return Predictions.of_one_run(np.pad(raw, [(0, 0), (target.width - raw.shape[1], 0)]))


def contest(graph: str, number: int) -> tuple[str, list[float]]:
    """The metric; each model's test score in points; then our coverage and seconds."""
    parts = datasets.load(graph).parts
    choices = datasets.choose(graph, seed=number, mask=0 if parts is None else number % len(parts))
    settings, test = choices.settings, choices.split["test"]
    choices = replace(
        choices, settings=replace(settings, train=settings.train.replace(seed=number))
    )
    start = time.process_time()
    ours = steps.fit(choices, choices.settings, CalibrateParams(), own_process=True)
    seconds, problem = time.process_time() - start, ours.problem
    target, everyone = problem.target, np.arange(problem.inputs.adjacency.size)
    metric = target.leading_metric(settings.train.objective)
    metric = "r2" if METRICS[metric].kind == "error" else metric
    predictions = [
        ours.predictions,
        gcn_alone(choices, ours),
        LabelPropagation().fit(problem).predict(problem.inputs, everyone),
        lightgbm_script(choices, problem),
    ]
    scores = [
        target.measure(metric, test.targets, target.answer(p, test.nodes)) for p in predictions
    ]
    coverage = steps.evaluate(ours.target, ours.predictions, test).get("coverage", np.nan)
    return metric, [*(100 * np.array([*scores, coverage])), seconds]


def main(splits: int = 5, graphs: Iterable[str] = datasets.REAL) -> None:
    """The splits go side by side, a core each."""
    print("| graph | metric | blend | GCN | propagation | script | lead | coverage | seconds |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    leads = []
    for graph in filter(datasets.available, graphs):
        datasets.load(graph)
        contests = forked_map(partial(contest, graph), splits, torch.get_num_threads())
        metrics, results = zip(*contests, strict=True)
        *scores, coverage, seconds = np.mean(results, 0)
        leads.append(scores[0] - max(scores[1:]))
        cells = [graph, METRICS[metrics[0]].title, *(f"{score:.1f}" for score in scores)]
        cells += [f"{leads[-1]:+.1f}", f"{coverage:.1f}", f"{seconds:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
    print(f"\nThe lead is {np.mean(leads):+.2f} on average, and {min(leads):+.2f} at the least.")


if __name__ == "__main__":
    set_environment()
    main(int(sys.argv[1]) if sys.argv[1:] else 5, sys.argv[2:] or datasets.REAL)
