"""Test scores of frozen settings: `python -m benchmarks.accuracy [TABLE ...]`."""

import os
import socket
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from benchmarks import datasets, untuned
from gcnpipe import steps
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.reports import plots
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.search.search import TuneParams, search
from gcnpipe.settings.search.trials import Trials
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.training.distributed import joined
from gcnpipe.training.machine import pick_device
from gcnpipe.training.process import reusing_memory, set_environment
from gcnpipe.training.workers import forked_map

CLASSIC = {"strategy": "classic"}
GIVEN = {"strategy": "given"}
PROTOCOLS = {
    "photo": {"strategy": "per_class"},
    "facebook": {"strategy": "fractions"},
    "minesweeper": GIVEN,
}


def auto_settings(graph: str, split: dict) -> Settings:
    return datasets.choose(graph, **split).settings


def core_seconds() -> float:
    """Of this process and of the forks that have ended."""
    return sum(os.times()[:4])


def measure(
    graph: str, split: dict, settings: Settings, seed: int = 0, **train
) -> tuple[float, float]:
    """The test score in points (ROC-AUC where that picks the epoch), and the CPU seconds."""
    choices = datasets.choose(graph, **split)
    problem, test = choices.problem(settings.normalize), choices.split["test"]
    params = settings.train.replace(seed=seed * settings.train.runs, **train)
    start = core_seconds()
    with joined(pick_device(params.device)) as ranks:
        model = steps.train(problem, settings.model, params, ranks=ranks, own_process=True)
    answers = problem.target.answer(model.trained.predictions, test.nodes)
    metric = "roc_auc" if params.select == "roc_auc" else "accuracy"
    return 100 * problem.target.measure(metric, test.targets, answers), core_seconds() - start


def repeat(
    graph: str, count: int, one: Callable[[int], tuple[float, float]], apart: bool = True
) -> np.ndarray:
    """[scores, seconds]. Single runs go side by side, a core each; an ensemble takes all cores."""
    datasets.load(graph)
    results = forked_map(one, count, torch.get_num_threads()) if apart else map(one, range(count))
    return np.array(list(results)).T


def row(graph: str, protocol: str, what: str, results: np.ndarray) -> None:
    scores, seconds = results
    spread = f" ± {scores.std(ddof=1):.1f}" if len(scores) > 1 else ""
    cells = graph, protocol, what, f"{scores.mean():.1f}{spread}", f"{scores.min():.1f}"
    print(f"| {' | '.join(cells)} | {seconds.mean():.1f} |", flush=True)


def stored(
    graph: str, recipe: str, protocol: str, count: int, split: Callable[[int], dict]
) -> None:
    start = (
        Settings.parse({})
        if "cora" in graph or "citeseer" in graph
        else auto_settings(graph, split(0))
    )
    settings = start.following(RECIPES[recipe])
    reseed = split(0) == split(1)

    def one(index: int) -> tuple[float, float]:
        return measure(graph, split(index), settings, index * reseed)

    row(graph, protocol, f"`{recipe}`", repeat(graph, count, one, settings.train.runs == 1))


def classic() -> None:
    for recipe in ("default", "kipf"):
        stored(
            "cora", recipe, "classic, split seeds 0-19", 20, lambda seed: CLASSIC | {"seed": seed}
        )


def public(*recipes: str, graphs: tuple[str, ...] = ("cora", "citeseer"), seeds: int = 20) -> None:
    for graph in graphs:
        for recipe in recipes:
            stored(f"planetoid/{graph}", recipe, f"public, {seeds} seeds", seeds, lambda _: GIVEN)


def masks(graph: str, recipe: str, count: int) -> None:
    stored(
        graph, recipe, f"the first {count} of ten masks", count, lambda mask: GIVEN | {"mask": mask}
    )


def few_labels() -> None:
    def one(seed: int) -> tuple[float, float]:
        split = {"strategy": "per_class", "seed": seed}
        return measure("photo", split, auto_settings("photo", split))

    row("photo", "per class, split seeds 0-4", "as `init` sets it", repeat("photo", 5, one, False))


def sentences() -> None:
    """Needs the extra `text`, and the model."""
    reading = PrepareParams(text_model="sentence-transformers/all-MiniLM-L6-v2")
    graph, scores = read_graph(datasets.files_of("m10"), reading), []
    for seed in range(5):
        choices, start = steps.choose(graph, strategy="per_class", seed=seed), core_seconds()
        fitted = steps.fit(choices, choices.settings, CalibrateParams(), own_process=True)
        found = steps.evaluate(fitted.target, fitted.predictions, choices.split["test"])
        scores.append((100 * found["accuracy"], core_seconds() - start))
    row("m10", "per class, split seeds 0-4", "the blend, with MiniLM", np.array(scores).T)


def tuned(graph: str) -> None:
    split = PROTOCOLS[graph]
    choices = datasets.choose(graph, **split)
    prepared, parts = choices.prepared, choices.split
    trials = Trials(
        prepared.task,
        EdgeList(prepared.graph.edges, prepared.graph.weights),
        choices.hidden_edges,
        prepared.features,
        parts["train"],
        parts["validation"],
        choices.settings,
    )
    start = core_seconds()
    with tempfile.TemporaryDirectory() as scratch, reusing_memory():
        winner = search(trials, TuneParams(), f"{scratch}/journal.log")
    took = core_seconds() - start
    print(winner, file=sys.stderr)
    results = np.array([[measure(graph, split, winner)[0]], [took]])
    row(graph, split["strategy"], "`gcnpipe tune`", results)


def sampled() -> None:
    split = PROTOCOLS["facebook"]
    settings, seeds = auto_settings("facebook", split), 6
    protocol = f"fractions, {seeds} seeds"
    for sampling, what in (("auto", "whole graph"), ("always", "sampled")):

        def one(seed: int, sampling: str = sampling) -> tuple[float, float]:
            return measure("facebook", split, settings, seed, runs=1, sampling=sampling)

        row("facebook", protocol, f"one run, {what}", repeat("facebook", seeds, one))

    def on_two_ranks(seed: int) -> tuple[float, float]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            job = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(free.getsockname()[1])}

        def rank(index: int) -> tuple[float, float]:
            os.environ |= job | {"WORLD_SIZE": "2", "RANK": str(index), "GLOO_SOCKET_IFNAME": "lo"}
            return measure("facebook", split, settings, seed, runs=1)

        leader, _ = forked_map(rank, 2, 2)
        return leader

    row("facebook", protocol, "on two ranks", repeat("facebook", seeds, on_two_ranks, False))


@plots.style()
def depth() -> None:
    depths, figure = [2, 3, 4, 6, 8, 12, 16], Figure((6.4, 3.6))
    axes = plots.add_axes(figure, 0.7, 0.55, 5.5, 2.6)
    kipf = Settings.parse({}).following(RECIPES["kipf"])
    lines = {"with residuals": (True, plots.BLUE), "plain": (False, plots.ORANGE)}
    for name, (residual, colour) in lines.items():
        scores = []
        for layers in depths:
            model = kipf.model.replace(layers=layers, residual=residual, hidden=64)
            settings = Settings(kipf.normalize, model, kipf.train)

            def one(seed: int, settings: Settings = settings) -> tuple[float, float]:
                return measure("planetoid/cora", GIVEN, settings, seed)

            scores.append(repeat("planetoid/cora", 4, one)[0])
        axes.plot(depths, np.mean(scores, 1), "o-", c=colour, label=name)
        axes.fill_between(
            depths, np.min(scores, 1), np.max(scores, 1), color=colour, alpha=0.15, lw=0
        )
    axes.set(title="Accuracy against depth on Cora", xlabel="GCN layers", xticks=depths)
    axes.set(ylabel="test accuracy, %")
    axes.grid(axis="y")
    axes.legend(loc="lower left")
    plots.save(figure, Path(__file__).parents[1] / "docs/images/depth.png")


TABLES: dict[str, Callable[[], None]] = {
    "untuned": untuned.main,
    "classic": classic,
    "kipf": lambda: public("kipf"),
    "papers": lambda: public("sgc", "appnp", "gat", graphs=("cora",)),
    "gcnii": lambda: public("gcnii", graphs=("cora",), seeds=6),
    "best": lambda: public("best", graphs=("cora",)),
    "best-citeseer": lambda: public("best-citeseer", graphs=("citeseer",), seeds=6),
    "minesweeper": lambda: masks("minesweeper", "best-minesweeper", 1),
    "chameleon": lambda: masks("chameleon", "best-chameleon", 10),
    "few-labels": few_labels,
    "sentences": sentences,
    **{f"tune-{graph}": lambda graph=graph: tuned(graph) for graph in PROTOCOLS},
    "sampled": sampled,
    "depth": depth,
}

if __name__ == "__main__":
    set_environment()
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
