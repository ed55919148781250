"""What `init` chooses, beside its rivals: `python -m benchmarks.untuned [SPLITS] [GRAPH ...]`."""

import sys
import time
from dataclasses import replace

import numpy as np

from benchmarks import datasets, script
from gcnpipe import steps
from gcnpipe.data.matrices import dense
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.baselines import LabelPropagation
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.process import set_environment


def gcn_alone(choices: steps.Choices, ours: steps.Fitted) -> Predictions:
    """On most graphs the blend has already trained it."""
    settings, gnn = datasets.general_gcn(choices.settings), ours.model.gnn
    if (gnn.params, gnn.training) == (settings.model, settings.train):
        return gnn.trained.predictions
    return steps.fit(choices, settings, CalibrateParams(), own_process=True).predictions


def lightgbm_script(choices: steps.Choices, problem: Problem) -> Predictions:
    target, train, validation = problem.target, problem.train, problem.validation
    prepared, labels = choices.prepared, dense(target.ideal(train.targets))
    table = script.columns(prepared.graph.edges, prepared.features, train.nodes, labels)
    goals = (target.boosting(part.targets, False) for part in (train, validation))
    scores = []
    for (goal, truth, _), (_, held_out, _) in zip(*goals, strict=True):
        parts = (table[train.nodes], truth), (table[validation.nodes], held_out)
        scores.append(script.boost(goal, *parts, table))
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
    start = time.perf_counter()
    ours = steps.fit(choices, choices.settings, CalibrateParams(), own_process=True)
    seconds, problem = time.perf_counter() - start, ours.problem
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


def main(splits: int, graphs: list[str]) -> None:
    print("| graph | metric | default | GCN | propagation | script | lead | coverage | seconds |")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    for graph in filter(datasets.available, graphs):
        metrics, results = zip(*(contest(graph, number) for number in range(splits)), strict=True)
        *scores, coverage, seconds = np.mean(results, 0)
        cells = [graph, METRICS[metrics[0]].title, *(f"{score:.1f}" for score in scores)]
        cells += [f"{scores[0] - max(scores[1:]):+.1f}", f"{coverage:.1f}", f"{seconds:.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    set_environment()
    main(int(sys.argv[1]) if sys.argv[1:] else 5, sys.argv[2:] or list(datasets.REAL))
