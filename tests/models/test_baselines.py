import numpy as np
import pytest

from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.models import baselines
from gcnpipe.tasks.classes.calibration import CalibrateParams
from gcnpipe.training.params import TrainParams

TEST = Examples(np.arange(120, 240), np.arange(120, 240) % 3)


def scored(task, params, test=TEST):
    split = {"train": task.train, "validation": task.validation, "test": test}
    return baselines.score_baselines(task.inputs, split, task.classes, params, CalibrateParams())


@pytest.fixture(scope="module")
def scores(make_task):
    return scored(make_task(), TrainParams())


def test_features_and_edges_each_beat_the_majority_class(scores):
    for part in ("validation", "test"):
        assert scores["majority"][part]["accuracy"] == pytest.approx(1 / 3, abs=1e-6)
        assert scores["features_only"][part]["accuracy"] > 0.5
        assert scores["label_propagation"][part]["accuracy"] > 0.7


def test_neither_the_models_training_settings_nor_test_labels_move_them(make_task, scores):
    params = TrainParams(epochs=1, lr=5, weight_decay=1, consistency=9, runs=3, sampling="always")
    other = scored(make_task(), params, Examples(TEST.nodes, TEST.labels[::-1]))
    assert all(other[name]["validation"] == scores[name]["validation"] for name in scores)
    assert other["features_only"]["test"] != scores["features_only"]["test"]


def test_baselines_get_a_threshold_as_the_model_does():
    labels = (np.arange(1500) % 20 == 0).astype(int)
    features = np.random.default_rng(0).normal(1.5 * labels)[:, None].astype(np.float32)
    inputs = normalize(np.array([[0, 1]]), None, features, NormalizeParams(features="none"))
    split = {
        name: Examples(np.arange(i, 1500, 3), labels[i::3]) for i, name in enumerate(PART_NAMES)
    }

    def balanced_accuracy(threshold):
        params = TrainParams(select="roc_auc"), CalibrateParams(threshold=threshold)
        found = baselines.score_baselines(inputs, split, ["kept", "lost"], *params)
        return found["features_only"]["test"]["balanced_accuracy"]

    assert balanced_accuracy(0.5) < 0.65 < balanced_accuracy(None)


def test_the_majority_class_is_the_commonest():
    assert baselines.majority(np.array([2, 0, 2]), 4, np.arange(2)).argmax(1).tolist() == [2, 2]


def test_features_only_learns_from_a_sample_of_a_large_part(monkeypatch):
    monkeypatch.setattr(baselines, "MLP_NODES", 40)
    labels = np.random.default_rng(0).integers(3, size=600)
    train, validation, test = (Examples(np.arange(i, 600, 3), labels[i::3]) for i in range(3))
    features = np.eye(3, dtype=np.float32)[labels]
    found = baselines.features_only(
        features, train, validation, [*"abc"], TrainParams(), test.nodes
    )
    assert np.array_equal(found.argmax(1), test.targets)


def test_features_only_follows_the_class_weights():
    labels = (np.arange(2000) % 20 == 0).astype(int)
    features = np.random.default_rng(0).normal(labels)[:, None].astype(np.float32)
    train, validation = (Examples(nodes, labels[nodes]) for nodes in np.split(np.arange(2000), 2))
    recalls = {}
    for weights in ("none", "balanced"):
        params = TrainParams(class_weights=weights, select="loss")
        rare = np.flatnonzero(labels)
        found = baselines.features_only(features, train, validation, ["no", "yes"], params, rare)
        recalls[weights] = found.argmax(1).mean()
    assert recalls["none"] < 0.2 < 0.5 < recalls["balanced"]


@pytest.mark.parametrize("directed", [False, True])
def test_label_propagation_follows_its_formula(make_task, monkeypatch, directed):
    monkeypatch.setattr(baselines, "CLASSES_AT_ONCE", 2)
    task = make_task(directed=directed, weighted=True)
    adjacency, weights = task.inputs.adjacency, np.array([1, 2, 5])
    dense = adjacency.matrix.toarray().reshape(-1, 240, 240).mean(0)
    known = np.zeros((240, 3))
    known[task.train.nodes, task.train.targets] = weights[task.train.targets]
    expected = known
    for _ in range(baselines.STEPS):
        expected = baselines.SPREAD * dense @ expected + (1 - baselines.SPREAD) * known
    unreached = ~expected.any(1)
    expected[unreached] = known.sum(0)

    found = baselines.propagate_labels(adjacency, task.train, weights, np.arange(240))
    assert unreached.any()
    np.testing.assert_allclose(found, expected / expected.sum(1, keepdims=True), atol=1e-5)
