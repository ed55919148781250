"""A rare class, from a graph to the gate, with average precision as the aim."""

from dataclasses import replace

import numpy as np
import pandas as pd

from gcnpipe import Graph, NodeClassifier, steps
from gcnpipe.data.examples import Examples
from gcnpipe.evaluation.baselines import score_baselines
from gcnpipe.evaluation.comparison import differences, verdict
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.evaluation.record import Record
from gcnpipe.project.floor import pilot_gate
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.params import CalibrateParams

METRIC = "average_precision"


def accounts(size=900):
    rng = np.random.default_rng(0)
    fraud = rng.random(size) < 0.1
    nodes = pd.DataFrame(rng.normal(1.5 * fraud, size=(3, size)).T, columns=[*"abc"])
    nodes = nodes.assign(id=np.arange(size), fraud=fraud)
    edges = pd.DataFrame(rng.integers(size, size=(3 * size, 2)), columns=["source", "target"])
    return Graph.from_frames(nodes, edges, label="fraud")


def test_average_precision_serves_every_step():
    choices = steps.choose(accounts())
    train = choices.settings.train.replace(select=METRIC, epochs=30, runs=1)
    choices = replace(choices, settings=replace(choices.settings, train=train))
    params, test = CalibrateParams(precision=0.8), choices.split["test"]
    fitted = steps.fit(choices, choices.settings, params)
    scores = steps.evaluate(fitted.target, fitted.predictions, test)
    assert scores["metric"] == fitted.model.findings["metric"] == METRIC

    gate, _ = pilot_gate(choices)
    assert gate["at_least"][METRIC] > 0.2 and not shortfalls(scores, GateParams.parse(gate))
    rivals = score_baselines(fitted.problem, test, train, params)
    assert rivals["label_propagation"]["test"][METRIC] < gate["at_least"][METRIC]

    noise = replace(fitted.predictions, outputs=fitted.predictions.outputs[:, ::-1])
    records = [
        Record.of(fitted.target, each, choices.split, "test", "")
        for each in (fitted.predictions, noise)
    ]
    assert verdict(differences(*records), METRIC) == "worse"


def test_the_estimator_takes_the_queues_settings():
    model = NodeClassifier(kind="sage", epochs=30, recall=0.9, queue_class=True, queue_sizes=[15])
    scores = model.fit(accounts()).metrics_
    assert scores["per_class"][scores["queue_class"]]["recall"] > 0.75
    assert scores["precision_at_15"] > 0.3


def test_a_class_that_only_the_test_nodes_have_leaves_the_settings_usable():
    target, seen = Classes(names=[*"abc"]), Examples(np.arange(80), (np.arange(80) < 20) * 1)
    assert target.auto_settings(seen, seen)["select"] != "roc_auc"
