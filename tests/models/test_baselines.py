from dataclasses import replace

import numpy as np
import pytest

from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.evaluation.baselines import score_baselines
from gcnpipe.models import baselines
from gcnpipe.models.baselines import Constant, FeaturesOnly, LabelPropagation
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.params import TrainParams

TEST = Examples(np.arange(120, 240), np.arange(120, 240) % 3)


def unlinked(features, labels):
    """A problem with next to no edges, and its test examples. Each part has every third node."""
    params = NormalizeParams(features="none")
    inputs = normalize(np.array([[0, 1]]), None, np.float32(features), params)
    *seen, test = (Examples(np.arange(i, len(labels), 3), labels[i::3]) for i in range(3))
    target = Classes(names=[*"abc"][: labels.max() + 1]).fit(*seen)
    return Problem(inputs, *seen, target), test


def predicted(model, problem, nodes):
    return problem.target.answer(model.fit(problem).predict(problem.inputs, nodes)).predicted


@pytest.fixture(scope="module")
def scores(make_problem):
    return score_baselines(make_problem(), TEST, TrainParams(), CalibrateParams())


def test_features_and_edges_each_beat_the_majority_class(scores):
    for part in ("validation", "test"):
        assert scores["majority"][part]["accuracy"] == pytest.approx(1 / 3, abs=1e-6)
        assert scores["features_only"][part]["accuracy"] > 0.5
        assert scores["label_propagation"][part]["accuracy"] > 0.7


def test_neither_the_models_training_settings_nor_test_labels_move_them(make_problem, scores):
    params = TrainParams(epochs=1, lr=5, weight_decay=1, consistency=9, runs=3, sampling="always")
    test = Examples(TEST.nodes, TEST.targets[::-1])
    other = score_baselines(make_problem(), test, params, CalibrateParams())
    assert all(other[name]["validation"] == scores[name]["validation"] for name in scores)
    assert other["features_only"]["test"] != scores["features_only"]["test"]


def test_baselines_get_a_threshold_as_the_model_does():
    labels = (np.arange(1500) % 20 == 0).astype(int)
    problem, test = unlinked(np.random.default_rng(0).normal(1.5 * labels)[:, None], labels)

    def balanced_accuracy(threshold):
        params = TrainParams(select="roc_auc"), CalibrateParams(threshold=threshold)
        return score_baselines(problem, test, *params)["features_only"]["test"]["balanced_accuracy"]

    assert balanced_accuracy(0.5) < 0.65 < balanced_accuracy(None)


def test_the_majority_class_is_the_commonest():
    problem, test = unlinked(np.ones((6, 1)), np.array([2, 0, 1, 2, 2, 1]))
    assert predicted(Constant(), problem, test.nodes).tolist() == [2, 2]


def test_features_only_learns_from_a_sample_of_a_large_part(monkeypatch):
    monkeypatch.setattr(baselines, "MOST_NODES", 40)
    labels = np.random.default_rng(0).integers(3, size=600)
    problem, test = unlinked(np.eye(3)[labels], labels)
    assert np.array_equal(predicted(FeaturesOnly(TrainParams()), problem, test.nodes), test.targets)


def test_features_only_follows_the_class_weights():
    labels = (np.arange(3000) % 20 == 0).astype(int)
    problem, _ = unlinked(np.random.default_rng(0).normal(labels)[:, None], labels)
    recalls = {}
    for weights in ("none", "balanced"):
        model = FeaturesOnly(TrainParams(class_weights=weights, select="loss"))
        recalls[weights] = predicted(model, problem, np.flatnonzero(labels)).mean()
    assert recalls["none"] < 0.2 < 0.5 < recalls["balanced"]


@pytest.mark.parametrize("directed", [False, True])
def test_label_propagation_follows_its_formula(make_problem, monkeypatch, directed):
    monkeypatch.setattr(baselines, "OUTPUTS_AT_ONCE", 2)
    problem = make_problem(directed=directed, weighted=True)
    problem = replace(problem, train=problem.train[:29])  # so that the classes differ in size
    dense = problem.inputs.adjacency.matrix.toarray().reshape(-1, 240, 240).mean(0)
    known = np.zeros((240, 3))
    known[problem.train.nodes, problem.train.targets] = 1
    expected = known
    for _ in range(baselines.STEPS):
        expected = baselines.SPREAD * dense @ expected + (1 - baselines.SPREAD) * known
    unreached = ~expected.any(1)
    expected[unreached] = known.sum(0)

    found = LabelPropagation().fit(problem).predict(problem.inputs, np.arange(240))
    assert unreached.any()
    shares = expected / expected.sum(1, keepdims=True)
    np.testing.assert_allclose(problem.target.answer(found).means, shares, atol=1e-5)


def test_nodes_with_no_column_of_their_own_still_get_every_baseline():
    problem, test = unlinked(np.zeros((90, 2)), (np.arange(90) % 5 == 0) * 1)
    found = score_baselines(problem, test, TrainParams(), CalibrateParams())
    assert found["trees_on_features"]["test"]["accuracy"] == found["majority"]["test"]["accuracy"]
