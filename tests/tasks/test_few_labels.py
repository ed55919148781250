"""With too few labels to hold any out, every node gets a prediction and nothing gets a score."""

from io import StringIO

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, NodeClassifier, NodeRegressor, steps
from gcnpipe.core.errors import UserError
from gcnpipe.evaluation.baselines import score_baselines
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.settings.search.trials import Trials
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.scores import validation_scores
from gcnpipe.tasks.task import read_labels
from gcnpipe.training.logs import curves_csv

RING = 7


def rings(answers, known=1, **options):
    """A ring of nodes for each answer, which the first `known` of them have as their label."""
    places = [(ring, place) for ring in range(len(answers)) for place in range(RING)]
    nodes = [(f"n{r}.{p}", answers[r] if p < known else None) for r, p in places]
    edges = [(f"n{r}.{p}", f"n{r}.{(p + 1) % RING}") for r, p in places]
    frames = pd.DataFrame(nodes, columns=["id", "y"]), pd.DataFrame(edges, columns=["from", "to"])
    return Graph.from_frames(*frames, **options)


def fitted(estimator, graph):
    with pytest.warns(UserWarning, match="there is no score"):
        estimator.fit(graph)
    assert estimator.metrics_.keys() == {"nodes", "note"}
    return estimator


@pytest.mark.parametrize("known", [1, 5])
def test_classes_spread_and_no_set_rules_one_out(known, tmp_path):
    classes = ["ash", "elm", "oak"]
    fitted(NodeClassifier(), rings(classes, known)).save(tmp_path)
    table = NodeClassifier.load(tmp_path).predict_table()
    assert table.predicted.tolist() == np.repeat(classes, RING).tolist()
    assert all(sorted(cell.split("|")) == classes for cell in table["set"])
    assert set(table.split) == {"train", "none"}


def test_several_labels_spread():
    model = fitted(NodeClassifier(), rings(["a|b", "b|c", "c"], 2, task="multilabel"))
    assert np.array_equal(model.predict(), np.repeat([[1, 1, 0], [0, 1, 1], [0, 0, 1]], RING, 0))
    assert all(cell.count("|") == 2 for cell in model.predict_table()["set"])


def test_numbers_spread_and_intervals_have_no_end():
    model = fitted(NodeRegressor(), rings([10.5, 50.5, 90.5]))
    assert model.predict() == pytest.approx(np.repeat([10.5, 50.5, 90.5], RING), abs=12)
    assert np.isinf(model.predict_interval()[:, 1]).all()


def test_a_handful_of_numbers_are_not_taken_for_classes():
    assert read_labels(rings([0, 1, 2])).target.task == "classification"
    assert read_labels(rings([0.25, 7.5, 3])).target.task == "regression"
    with pytest.raises(UserError, match="Say which"):
        read_labels(rings([120, 340, 95]))


@pytest.mark.parametrize(
    ("classes", "known", "strategy"), [(3, 6, "none"), (12, 2, "none"), (4, 5, "fractions")]
)
def test_labels_are_held_out_once_there_are_enough(classes, known, strategy):
    graph = rings([f"c{number}" for number in range(classes)], known)
    assert steps.choose(graph).split_params.strategy == strategy


def test_no_training_score_passes_for_another():
    choices = steps.choose(rings(["ash", "elm"], 3))
    settings, (train, validation, test) = choices.settings, choices.split.values()
    run = steps.fit(choices, settings, CalibrateParams())

    assert validation_scores(run.problem, run.predictions, settings.train.objective) == {}
    assert score_baselines(run.problem, test, settings.train, CalibrateParams()) == {}
    curves = pd.read_csv(StringIO(curves_csv(run.model.trained)))
    assert list(curves.dropna(axis=1, how="all")) == ["epoch", "train_loss", "train_accuracy"]
    scores = steps.evaluate(run.target, run.predictions, test)
    assert "nothing to judge" in shortfalls(scores, GateParams(min_accuracy=None))[0]
    prepared = choices.prepared
    graph = prepared.edges, choices.hidden_edges, prepared.features
    with pytest.raises(UserError, match="nothing to judge"):
        Trials(prepared.task, *graph, train, validation, settings)
    with pytest.raises(UserError, match="weighed on validation"):
        steps.fit(choices, settings.blending(["linear"]), CalibrateParams())
