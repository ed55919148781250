"""The default model, from tables to answers: what it learns, and what it cannot know."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from planted import QUICK, SIZE, graph, tables
from sklearn.metrics import roc_auc_score

from gcnpipe import Graph, NodeClassifier, steps
from gcnpipe.models.blend import Blend
from gcnpipe.models.weighting import blend_weights
from gcnpipe.prediction.explain import cause_names, explain
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.params import CalibrateParams, Objective


def fit(nodes, edges, **settings):
    return NodeClassifier(**QUICK, **settings).fit(graph(nodes, edges))


def fit_steps(nodes, edges):
    choices = steps.choose(graph(nodes, edges))
    train = choices.settings.train.replace(epochs=10, runs=1)
    return steps.fit(choices, replace(choices.settings, train=train), CalibrateParams())


@pytest.mark.parametrize(("gnn_is_blind", "epochs"), [(True, 2), (False, 10)])
def test_a_costly_gnn_goes_on_unless_it_is_far_behind(monkeypatch, gnn_is_blind, epochs):
    monkeypatch.setattr("gcnpipe.models.blend.COSTLY", 0)
    monkeypatch.setattr("gcnpipe.models.blend.PILOT_EPOCHS", 2)
    nodes, edges = tables("edge amount")
    fitted = fit_steps(nodes, edges if gnn_is_blind else edges.iloc[::2, :2])
    assert fitted.model.gnn.training.epochs == epochs


def files(folder, *names):
    paths = [path for name in names for path in folder.glob(name)]
    return {path.relative_to(folder): path.read_bytes() for path in paths}


@pytest.mark.parametrize(
    ("evidence", "cause"),
    [
        ("known labels", "neighbour"),
        ("direction", "ing "),  # outgoing or incoming
        ("edge type", "among"),
        ("edge amount", "balance"),
    ],
)
def test_the_default_learns_and_explains_a_class_that_shows_only_in(evidence, cause, tmp_path):
    nodes, edges = tables(evidence, SIZE + 40)
    late = edges[["from", "to"]].isin([*nodes["id"][SIZE:]]).any(axis=1)
    fitted = fit(nodes[:SIZE], edges[~late])
    assert fitted.metrics_["accuracy"] >= 0.95

    fitted.save(tmp_path)
    loaded = NodeClassifier.load(tmp_path)
    new = Graph.from_frames(nodes[SIZE:][["id", "beds"]], edges[late], known=loaded.ids_)
    assert loaded.score(new, nodes["area"][SIZE:]) >= 0.9
    for which in None, new:
        pd.testing.assert_frame_equal(loaded.predict_table(which), fitted.predict_table(which))

    predictor = Predictor.load(tmp_path)
    [found] = explain(predictor.latest, predictor.target, 4)
    assert found.value == pytest.approx(fitted.predict_proba()[4].max(), abs=1e-4)
    assert (
        cause in cause_names(predictor.latest, predictor.encoders.names)[found.features[0].number]
    )


@pytest.mark.parametrize("evidence", ["direction", "edge type"])
def test_the_blend_is_unsure_of_a_node_with_no_edge(evidence):
    fitted = fit(*tables(evidence, 400))
    late = pd.DataFrame({"id": [f"late{n}" for n in range(40)], "beds": np.linspace(-2, 2, 40)})
    lone = fitted.predict_proba(Graph.from_frames(late, known=fitted.ids_))
    assert lone.max(1).mean() < 0.8 < 0.95 < fitted.predict_proba().max(1).mean()


@pytest.fixture(scope="module")
def shuffled():
    """A large validation part, on which chance is narrow: 50% give or take 1.6."""
    nodes, edges = tables("edge type", 2000)
    nodes["area"] = np.random.default_rng(1).permutation(nodes["area"])
    nodes["part"] = np.repeat(["train", "validation", "test"], [1000, 950, 50])
    return fit_steps(nodes, edges)


def test_with_shuffled_labels_every_member_scores_at_chance(shuffled):
    scores = shuffled.model.findings["validation"]
    assert list(scores) == ["gnn", *RECIPES["tabular"].members]
    assert scores == pytest.approx(dict.fromkeys(scores, 0.5), abs=0.055)


def test_with_shuffled_labels_no_label_column_tells_a_training_node_its_class(shuffled):
    context, train = shuffled.problem.inputs.context, shuffled.problem.train
    columns = context.columns[train.nodes, context.label_free :]
    assert columns.shape[1] > 20
    areas = [roc_auc_score(train.targets, column) for column in columns.T]
    np.testing.assert_allclose(areas, 0.5, atol=0.08)


def test_neither_a_rerun_nor_other_test_labels_change_a_byte_of_any_model(tmp_path):
    nodes, edges = tables("edge type")
    scrambled = nodes["area"].mask(nodes["part"] == "test", nodes["area"][::-1].to_numpy())
    found = []
    for name, labels in ("first", nodes["area"]), ("again", nodes["area"]), ("other", scrambled):
        fit(nodes.assign(area=labels), edges).save(tmp_path / name)
        learnt = "model.safetensors", "calibration.json", "blend/*", "context/*", "scores/*"
        found.append(files(tmp_path / name, *learnt))
    assert {"linear.npz", "trees.json", "columns.npz"} <= {path.name for path in found[0]}
    assert found[0] == found[1] == found[2]
    assert files(tmp_path / "first", "**/*.*") == files(tmp_path / "again", "**/*.*")


def test_delivered_predictions_use_every_known_label_and_metrics_do_not():
    """Twenty unlabelled clinics refer only to five test clinics each, which have no other edge."""
    nodes, edges = tables("known labels")
    areas = np.tile(["rural", "urban"], 10)
    hubs = pd.DataFrame({"id": [f"h{n}" for n in range(20)], "beds": 0.0})
    spokes = pd.DataFrame({"id": [f"s{n}" for n in range(100)], "area": areas.repeat(5)})
    nodes = pd.concat([nodes, spokes.assign(beds=0.0, part="test"), hubs], ignore_index=True)
    links = np.c_[hubs["id"].repeat(5), spokes["id"]]
    links[::2] = links[::2, ::-1]
    fitted = fit(nodes, pd.concat([edges, pd.DataFrame(links, columns=["from", "to"])]))

    table = fitted.predict_table()
    assert (table["predicted"][-20:] == areas).all()
    assert table["label"].fillna("").tolist() == nodes["area"].fillna("").tolist()
    right = table["predicted"] == table["label"]
    assert right[SIZE:-20].mean() == 0.5  # no spoke hears of the others
    tested = right[table["split"] == "test"]
    assert fitted.metrics_["accuracy"] == pytest.approx(tested.mean(), abs=1e-4)


def test_new_edges_that_lack_a_column_or_bring_another_type_still_get_answers():
    nodes, edges = tables("edge type")
    fitted = fit(nodes, edges)
    one, ends = pd.DataFrame({"id": ["late"], "beds": [0.5]}), {"from": ["late"], "to": ["c7"]}

    def answer(**columns):
        new = Graph.from_frames(one, pd.DataFrame(ends | columns), known=fitted.ids_)
        return fitted.predict_proba(new)

    with pytest.warns(UserWarning, match="the new edges lack them: channel"):
        untyped = answer()
    np.testing.assert_array_equal(answer(channel=["pigeon"]), untyped)
    assert answer(channel=["fax"]).argmax() != answer(channel=["portal"]).argmax()


@pytest.mark.parametrize(
    ("settings", "members"),
    [
        ({"kind": "sage"}, []),
        ({"recipe": "general"}, []),
        ({"members": []}, []),
        ({"kind": "sage", "members": ["linear"]}, ["linear"]),
    ],
)
def test_keywords_choose_the_members(settings, members, tmp_path):
    fit(*tables("direction"), **settings).save(tmp_path)
    assert Blend.load(tmp_path).params.members == members
    assert (tmp_path / "context").exists() == bool(members)


def weigh(size, *skills):
    rng = np.random.default_rng(0)
    labels = np.arange(size) % 2
    outputs = [rng.normal(skill * np.eye(2)[labels]) for skill in skills]
    return blend_weights(np.float32(outputs), labels, Classes(names=["a", "b"]), Objective())


def test_a_member_that_adds_nothing_gets_no_weight():
    first, noise, second = weigh(4000, 1, 0, 1)
    assert noise == 0 and first == pytest.approx(second, rel=0.2)


def test_members_that_make_no_mistake_get_no_huge_weights():
    assert weigh(100, 8, 8).sum() < 1.5


def test_a_few_validation_nodes_leave_equal_members_with_like_weights():
    weights = weigh(20, 1, 1, 1)
    assert weights.min() > 0.5 * weights.max()


def test_a_column_that_only_the_labelled_nodes_have_is_left_out():
    nodes, edges = tables("known labels")
    nodes = nodes.assign(area=nodes["area"][:250], minutes_of_review=nodes["beds"][:250] ** 2)
    prepared = steps.choose(graph(nodes, edges)).prepared
    assert prepared.encoders.names == ["beds"]
    assert prepared.params.columns["minutes_of_review"] == "ignore"
