from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.normalize import normalize
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.project import floor
from gcnpipe.settings.defaults import auto_settings
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.training import fit as ensemble


def problem(shares):
    """The features hint at the class, and the neighbours' features settle it."""
    rng = np.random.default_rng(0)
    labels = rng.choice(len(shares), 900, p=shares)
    members = (np.flatnonzero(labels == label) for label in range(len(shares)))
    edges = np.concatenate([rng.choice(nodes, (4 * len(nodes), 2)) for nodes in members])
    features = rng.normal(0.8 * np.eye(8)[labels]).astype(np.float32)
    graph = Graph(pa.array(map(str, range(900))), edges, labels, [*"xyz"[: len(shares)]])
    train, validation, test = (Examples(np.arange(i, 900, 3), labels[i::3]) for i in range(3))
    return (graph, features, train, validation, auto_settings(features, train, validation)), test


@pytest.mark.parametrize("shares", [(0.4, 0.3, 0.3), (0.75, 0.25), (0.85, 0.15)])
def test_the_real_model_passes_and_a_regression_fails(shares):
    given, test = problem(shares)
    graph, features, train, validation, settings = given
    gate, line = floor.pilot_gate(*given)
    inputs = normalize(graph.edges, None, features, settings.normalize)

    def passes(kind="gcn", epochs=100):
        model, params = (
            settings.model.replace(kind=kind),
            settings.train.replace(runs=1, epochs=epochs, seed=1),
        )
        scores = ensemble.train(inputs, train, validation, graph.classes, model, params).scores
        goal = Goal.of(train, validation, graph.classes, params)
        calibration = Calibration.fit(scores, validation, CalibrateParams(), goal)
        metrics = calibration.score(test.targets, scores.probabilities(test.nodes))
        return not shortfalls(metrics, GateParams.parse(gate))

    assert passes() and not passes(kind="mlp") and not passes(epochs=1)
    assert f"at least {GateParams.parse(gate).floors()[0][1]}" in line


def test_the_pilot_is_short_on_a_large_graph_and_reads_no_test_label(monkeypatch):
    monkeypatch.setattr(floor, "WORK", 1)
    (graph, *rest), test = problem((0.5, 0.5))
    labels = graph.labels.copy()
    labels[test.nodes] = 0
    found = floor.pilot_gate(graph, *rest)
    assert found == floor.pilot_gate(replace(graph, labels=labels), *rest)
    assert f"{floor.FEWEST_EPOCHS} epochs" in found[1]


def test_a_pilot_that_cannot_run_leaves_no_floor_and_says_why():
    (*given, settings), _ = problem((0.5, 0.5))
    cramped = replace(settings, train=settings.train.replace(memory_gb=1e-6))
    gate, line = floor.pilot_gate(*given, cramped)
    assert not GateParams.parse(gate).floors() and "train.memory_gb" in line
