from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, steps
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.project import floor, pilot
from gcnpipe.tasks.params import CalibrateParams

NAMES = np.array(["x", "y", "z"])


def choose(shares=(0.4, 0.3, 0.3), label=lambda groups, noise: NAMES[groups], members=()):
    """The features hint at a node's group, and the neighbours' features settle it."""
    rng = np.random.default_rng(0)
    groups = rng.choice(len(shares), 900, p=shares)
    grouped = (np.flatnonzero(groups == group) for group in range(len(shares)))
    edges = np.concatenate([rng.choice(nodes, (4 * len(nodes), 2)) for nodes in grouped])
    features = rng.normal(0.8 * np.eye(8)[groups]).astype(np.float32)
    nodes = {"id": np.arange(900), "part": ["train", "validation", "test"] * 300}
    tables = (
        pd.DataFrame(nodes | {"label": label(groups, rng.normal(size=900))}),
        pd.DataFrame(edges, columns=["from", "to"]),
    )
    graph = Graph.from_frames(*tables, features=features, label="label", split="part")
    choices = steps.choose(graph)
    return replace(choices, settings=choices.settings.blending(list(members)))


@pytest.mark.parametrize(
    ("problem", "metric", "side"),
    [
        ({}, "accuracy", "at least"),
        ({"shares": (0.75, 0.25)}, "roc_auc", "at least"),
        ({"shares": (0.85, 0.15)}, "balanced_accuracy", "at least"),
        (
            {"label": lambda g, _: np.array([["a", "b"], ["b", "c"], ["c"]], object)[g]},
            "average_precision",
            "at least",
        ),
        ({"label": lambda g, noise: 1e-7 * (g + 0.2 * noise)}, "rmse", "at most"),
        ({"label": lambda g, noise: 1e9 * (g + 0.2 * noise)}, "rmse", "at most"),
    ],
)
def test_the_real_model_passes_and_a_weaker_one_fails(problem, metric, side):
    choices = choose(**problem)
    gate, line = floor.pilot_gate(choices)
    gate, settings = GateParams.parse(gate), choices.settings

    def passes(kind="gcn", epochs=100):
        train = settings.train.replace(runs=1, epochs=epochs, seed=1)
        changed = replace(settings, model=settings.model.replace(kind=kind), train=train)
        fitted = steps.fit(choices, changed, CalibrateParams())
        metrics = steps.evaluate(fitted.target, fitted.predictions, choices.split["test"])
        return not shortfalls(metrics, gate)

    [limit] = gate.limits()
    assert limit.name == metric and f"{side} {limit.bound:g}" in line
    assert passes() and not passes(kind="mlp") and not passes(epochs=1)


def test_a_ceiling_allows_for_a_heavy_tail_that_validation_lacks():
    huge = np.isin(np.arange(900) % 150, (0, 2))  # a few of the training and the test nodes
    choices = choose(label=lambda g, noise: np.exp(g + 0.2 * noise) + 200 * huge)
    fitted = steps.fit(choices, choices.settings, CalibrateParams())
    metrics = steps.evaluate(fitted.target, fitted.predictions, choices.split["test"])
    [limit] = GateParams.parse(floor.pilot_gate(choices)[0]).limits()
    guessing = abs(choices.split["validation"].targets - np.e).mean()
    assert limit.bound > guessing and metrics[limit.name] > guessing


def test_the_limit_for_a_blend_comes_from_the_blend(monkeypatch):
    monkeypatch.setattr(pilot, "FEWEST_EPOCHS", 1)
    monkeypatch.setattr(pilot, "WORK", 1)
    alone, blended = (floor.pilot_gate(choose(members=m))[0] for m in ([], ["linear"]))
    assert alone["min_accuracy"] < 0.8 < blended["min_accuracy"]


def test_the_pilot_is_short_on_a_large_graph_and_reads_no_test_label(monkeypatch):
    monkeypatch.setattr(pilot, "WORK", 1)
    found = floor.pilot_gate(choose())
    tested = np.arange(900) % 3 == 2
    assert found == floor.pilot_gate(choose(label=lambda g, _: NAMES[np.where(tested, 0, g)]))
    assert f"{pilot.FEWEST_EPOCHS} epochs" in found[1]


def test_a_pilot_that_cannot_run_leaves_no_limit_and_says_why():
    choices = choose()
    cramped = replace(choices.settings, train=choices.settings.train.replace(memory_gb=1e-6))
    gate, line = floor.pilot_gate(replace(choices, settings=cramped))
    assert not GateParams.parse(gate).limits() and "train.memory_gb" in line
