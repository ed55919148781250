"""What every estimator does, whatever its task."""

import pickle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from gcnpipe import Graph, NodeClassifier, NodeRegressor, UserError

SMALL = {"epochs": 40, "runs": 1, "hidden": 16, "lr": 0.03}
QUICK = SMALL | {"members": ["linear"]}
KNOWN = 300

_rng = np.random.default_rng(0)
GROUPS = _rng.integers(3, size=340)
NODES = pd.DataFrame(_rng.normal(2 * np.eye(3)[GROUPS]), columns=["u", "v", "w"])
NODES.insert(0, "id", 1000 + np.arange(340))
_ends = _rng.integers(340, size=(5000, 2))
EDGES = pd.DataFrame(1000 + _ends[np.equal(*GROUPS[_ends].T)], columns=["from", "to"])
OLD = EDGES.max(axis=1) < 1000 + KNOWN
MARKS = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1]])[GROUPS]
RENTS = 700 + 300 * GROUPS + _rng.normal(0, 30, 340)


class Case(NamedTuple):
    estimator: Any
    labels: dict  # columns of the nodes' table
    truth: np.ndarray  # as `predict` gives it

    def graph(self):
        label = list(self.labels) if len(self.labels) > 1 else "y"
        return Graph.from_frames(NODES.assign(**self.labels)[:KNOWN], EDGES[OLD], label=label)


CASES = {
    "classes": Case(NodeClassifier, {"y": 5 * GROUPS}, 5 * GROUPS),
    "lists": Case(NodeClassifier, {"y": [[["p", "q"], ["q"], ["r"]][g] for g in GROUPS]}, MARKS),
    "columns": Case(NodeClassifier, dict(zip("zyx", MARKS.T, strict=True)), MARKS),
    "numbers": Case(NodeRegressor, {"y": RENTS}, RENTS),
}


@pytest.fixture(scope="module", params=CASES.values(), ids=list(CASES))
def case(request):
    return request.param


@pytest.fixture(scope="module")
def fitted(case):
    return case.estimator(**QUICK).fit(case.graph())


def newcomers(fitted):
    return Graph.from_frames(NODES[KNOWN:], EDGES[~OLD], known=fitted.ids_)


@pytest.mark.parametrize("estimator", [NodeClassifier, NodeRegressor])
def test_params_are_kept_as_they_were_given(estimator):
    given = {"recipe": "mlp", "split": {"seed": 3}, "coverage": 0.8, "hidden": 7}
    made = estimator(**given)
    assert all(made.get_params()[key] is value for key, value in given.items())
    assert made.get_params()["lr"] is None and repr(estimator(hidden=7)).endswith("(hidden=7)")
    assert clone(made).get_params() == made.get_params()
    assert made.set_params(lr=0.5) is made and made.lr == 0.5
    with pytest.raises(ValueError, match="hiden"):
        made.set_params(hiden=1)
    assert is_classifier(made) != is_regressor(made) == (estimator is NodeRegressor)


def test_a_clone_is_unfitted_and_learns_the_same(case, fitted):
    check_is_fitted(fitted)
    twin = clone(fitted)
    for use in check_is_fitted, case.estimator.predict:
        with pytest.raises(NotFittedError):
            use(twin)
    pd.testing.assert_frame_equal(twin.fit(case.graph()).predict_table(), fitted.predict_table())
    assert twin.get_params() == case.estimator(**QUICK).get_params()
    with pytest.raises(UserError, match=r"train\.epochs cannot be 0"):
        twin.set_params(epochs=0).fit(case.graph())


def test_old_and_new_nodes_get_labels_in_their_own_form(case, fitted):
    for new, truth in (None, case.truth[:KNOWN]), (newcomers(fitted), case.truth[KNOWN:]):
        predicted = fitted.predict(new)
        assert (predicted.shape, predicted.dtype) == (truth.shape, truth.dtype)
        assert fitted.score(new, truth) > 0.8


def test_it_comes_back_from_a_folder_and_from_a_pickle(case, fitted, tmp_path):
    fitted.save(tmp_path)
    for back in case.estimator.load(tmp_path), pickle.loads(pickle.dumps(fitted)):
        assert (back.metrics_, back.get_params()) == (fitted.metrics_, fitted.get_params())
        for new in None, newcomers(back):
            pd.testing.assert_frame_equal(back.predict_table(new), fitted.predict_table(new))
    other = NodeClassifier if case.estimator is NodeRegressor else NodeRegressor
    with pytest.raises(UserError, match=f"which {other.__name__} is not for"):
        other.load(tmp_path)


def test_it_learns_from_sampled_neighbours(case):
    sampled = case.estimator(
        **SMALL | {"epochs": 10, "members": []}, sampling="always", fanout=3, batch_size=64
    )
    assert sampled.fit(case.graph()).score(None, case.truth[:KNOWN]) > 0.8


@pytest.mark.parametrize(("name", "labels"), [("lists", "pqr"), ("columns", "zyx")])
def test_probabilities_follow_the_order_of_the_labels(name, labels):
    fitted = NodeClassifier(**QUICK, threshold=0.5).fit(CASES[name].graph())
    assert fitted.classes_.tolist() == list(labels)
    np.testing.assert_array_equal(fitted.predict_proba() >= 0.5, fitted.predict())
    columns = fitted.predict_table()[[f"p_{label}" for label in labels]]
    np.testing.assert_allclose(columns, fitted.predict_proba(), atol=1e-6)


def test_several_labels_can_come_as_a_matrix():
    marks = np.tile(MARKS, 4)  # as text, column 10 would sort before column 2
    graph = Graph.from_matrices(np.eye(340), NODES[["u", "v", "w"]].to_numpy(), marks)
    assert (NodeClassifier(**QUICK).fit(graph).predict() == marks).mean() > 0.85


def test_a_regressor_gives_the_same_fit_in_any_unit_and_intervals_that_cover():
    def fit(unit, offset):
        graph = Case(NodeRegressor, {"y": unit * RENTS + offset}, RENTS).graph()
        return NodeRegressor(**QUICK, coverage=0.8).fit(graph)

    plain = fit(1, 0)
    for unit, offset in (1e-9, 0), (1e12, 0), (1, -1e9):
        assert fit(unit, offset).metrics_["r2"] == pytest.approx(plain.metrics_["r2"], abs=5e-3)
    lower, upper = plain.predict_interval().T
    assert 0.7 < np.mean((lower <= RENTS[:KNOWN]) & (RENTS[:KNOWN] <= upper)) < 0.93
    table = plain.predict_table()
    assert list(table) == ["id", "predicted", "lower", "upper", "split", "label"]
    np.testing.assert_array_equal(table[["lower", "upper"]], plain.predict_interval())


def test_a_classifier_refuses_a_quantity():
    with pytest.raises(UserError, match="Use NodeRegressor"):
        NodeClassifier(**QUICK).fit(CASES["numbers"].graph())


def test_every_documented_keyword_is_taken():
    """Those of release 0.2.0, by position where its manual gave them so."""
    features, parts = NODES[["u", "v", "w"]].to_numpy(), np.arange(340) % 3
    labels = np.where(np.arange(340) < 330, np.array(["a", "b", "c"])[GROUPS], "?")
    masks, ids = [parts == part for part in range(3)], [f"n{number}" for number in range(340)]
    frame = pd.DataFrame({"name": ids, "y": labels})
    graphs = (
        Graph.from_matrices(np.eye(340), features, labels, ids=ids, masks=masks, unlabelled=["?"]),
        Graph.from_frames(frame, None, label="y", id="name", features=features, unlabelled=["?"]),
    )
    for graph, tested in zip(graphs, (110, 66), strict=True):
        fitted = NodeClassifier("mlp", split={"seed": 1}, coverage=0.8, features="none", **SMALL)
        fitted.fit(graph)
        assert fitted.classes_.tolist() == ["a", "b", "c"] and fitted.ids_.to_pylist() == ids
        assert fitted.embeddings_.shape == (340, 16)
        assert fitted.metrics_["nodes"] == pytest.approx(tested, abs=1)
        assert fitted.metrics_["accuracy"] > 0.7


def test_a_split_given_as_text_is_explained():
    with pytest.raises(UserError, match="strategy"):
        NodeClassifier(split="fractions").fit(CASES["classes"].graph())


def test_macro_f1_can_pick_the_epoch():
    fitted = NodeClassifier(select="macro_f1", **QUICK).fit(CASES["classes"].graph())
    ends = fitted.metrics_["macro_f1_interval"]
    assert 0.8 < ends["low"] <= fitted.metrics_["macro_f1"] <= ends["high"]
