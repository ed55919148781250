from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from gcnpipe import Graph, NodeClassifier, UserError
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.prediction.predictor import Predictor

QUICK = {"epochs": 25, "runs": 1, "hidden": 16}


@pytest.fixture(scope="module")
def tables():
    """300 known nodes and 20 later ones, of which the last has no edge."""
    rng = np.random.default_rng(0)
    kind = rng.integers(2, size=320)
    nodes = pd.DataFrame(
        {
            "id": [f"{number:04}" for number in range(320)],
            "amount": rng.lognormal(5 + kind),
            "town": [*rng.choice(["Ely", "Rye", "Wem"], 315), *["Unseen"] * 5],
            "class": np.array(["no", "yes"])[kind],
        }
    )
    ends = rng.integers(319, size=(2500, 2))
    ends = np.unique(np.sort(ends[kind[ends[:, 0]] == kind[ends[:, 1]]]), axis=0)
    edges = pd.DataFrame(nodes["id"].to_numpy()[ends], columns=["from", "to"])
    edges["weight"] = rng.uniform(0.5, 2, len(edges))
    old = ends.max(1) < 300
    return nodes[:300], edges[old], nodes[300:][["town", "amount", "id"]], edges[~old]


@pytest.fixture(scope="module")
def graph(tables):
    return Graph.from_frames(*tables[:2], label="class")


def test_it_fits_predicts_and_comes_back_whole(graph, tables, tmp_path):
    fitted = NodeClassifier(**QUICK).fit(graph)
    assert fitted.classes_.tolist() == ["no", "yes"]
    assert (fitted.predict() == tables[0]["class"]).mean() > 0.85
    np.testing.assert_allclose(fitted.predict_proba().sum(1), 1, 1e-5)
    fitted.save(tmp_path / "model")
    NodeClassifier.load(tmp_path / "model").save(tmp_path / "model")
    loaded = NodeClassifier.load(tmp_path / "model")
    assert (loaded.metrics_, loaded.get_params()) == (fitted.metrics_, fitted.get_params())
    pd.testing.assert_frame_equal(loaded.predict_table(), fitted.predict_table())
    new = Graph.from_frames(*tables[2:], known=loaded.ids_)
    pd.testing.assert_frame_equal(loaded.predict_table(new), fitted.predict_table(new))


def test_a_loaded_model_no_longer_reads_its_files(graph, tables, tmp_path):
    fitted = NodeClassifier(**QUICK).fit(graph)
    fitted.save(tmp_path)
    loaded = NodeClassifier.load(tmp_path)
    for path in tmp_path.rglob("*.*"):
        path.write_bytes(bytes(path.stat().st_size))
    for new in None, Graph.from_frames(*tables[2:], known=loaded.ids_):
        pd.testing.assert_frame_equal(loaded.predict_table(new), fitted.predict_table(new))


@pytest.mark.parametrize("kind", ARCHITECTURES)
@pytest.mark.parametrize(("linked", "directed"), [(True, False), (True, True), (False, False)])
def test_new_nodes_get_what_a_full_pass_over_the_enlarged_graph_gives(
    graph, tables, tmp_path, kind, linked, directed
):
    settings = QUICK | {"kind": kind, "directed": directed, "hops": 2, "epochs": 3}
    fitted = NodeClassifier(**settings).fit(graph)
    new = Graph.from_frames(tables[2], tables[3] if linked else None, known=fitted.ids_)
    fitted.save(tmp_path)
    saved = Predictor.load(tmp_path)
    parts = saved.trained.inputs.features, saved.encoders.transform(new)
    features = sp.vstack([sp.csr_array(part) for part in parts])
    weights = np.r_[graph.weights, new.weights] if linked else graph.weights
    params = NormalizeParams(
        features="none", directed=directed, weight_unit=saved.trained.inputs.weight_unit
    )
    whole = normalize(np.r_[graph.edges, new.edges], weights, features, params)
    full = saved.target.answer(saved.trained.model.predict(whole, np.arange(320))).values
    np.testing.assert_allclose(fitted.predict_proba(new), full[300:], atol=1e-4)


def test_a_model_trained_without_weights_reads_none_from_new_edges(graph, tables):
    fitted = NodeClassifier(**QUICK).fit(replace(graph, weights=None))
    new = Graph.from_frames(*tables[2:], known=fitted.ids_)
    unweighted = replace(new, weights=None)
    with pytest.warns(UserWarning, match="the edges' weights"):
        np.testing.assert_array_equal(fitted.predict_proba(new), fitted.predict_proba(unweighted))


def test_new_nodes_can_come_as_matrices():
    rng, labels = np.random.default_rng(0), np.arange(240) % 2
    links = (rng.random((240, 240)) < 0.05) & (labels == labels[:, None])
    features = rng.standard_normal((240, 4)) + 0.7 * labels[:, None]
    fitted = NodeClassifier(**QUICK).fit(
        Graph.from_matrices(links[:200, :200], features[:200], labels[:200])
    )
    new = Graph.from_matrices(links, features[200:], known=fitted.ids_)
    assert (fitted.predict(new) == labels[200:]).mean() > 0.9
    with pytest.raises(UserError, match="known="):
        fitted.predict(Graph.from_matrices(links[:200, :200], features[:200]))


@pytest.mark.parametrize("kind", [np.int16, np.float64, bool])
def test_ids_and_labels_come_back_in_their_own_type(kind, tmp_path):
    labels = (
        np.arange(240) % 12 * (kind is not bool) + np.arange(240) % 2 * (kind is bool)
    ).astype(kind)
    nodes = pd.DataFrame({"key": 7 * np.arange(240), "size": labels + np.linspace(0, 0.1, 240)})
    graph = Graph.from_frames(nodes.assign(label=labels))
    NodeClassifier(epochs=200, runs=1, kind="mlp", dropout=0).fit(graph).save(tmp_path)
    fitted = NodeClassifier.load(tmp_path)
    assert fitted.classes_.dtype == kind and (fitted.classes_ == np.unique(labels)).all()
    assert (fitted.classes_[fitted.predict_proba().argmax(1)] == labels).mean() > 0.5
    table = fitted.predict_table()
    assert table["id"].equals(nodes["key"]) and (table["predicted"] == fitted.predict()).all()
    assert fitted.ids_.to_pylist() == nodes["key"].tolist()
    for new, ids in ({"key": [3, 4], "size": [0, 1]}, [3, 4]), ({"key": ["a"], "size": [0]}, ["a"]):
        new = Graph.from_frames(pd.DataFrame(new), known=fitted.ids_)
        assert fitted.predict_table(new)["id"].tolist() == ids


def test_what_is_left_out_is_said(tables):
    with pytest.warns(UserWarning, match="hold only one value: unit"):
        fitted = NodeClassifier(**QUICK).fit(Graph.from_frames(tables[0].assign(unit="kg")))
    with pytest.warns(UserWarning, match="the model did not learn from them: colour$"):
        fitted.predict(Graph.from_frames(tables[2].assign(colour=1), known=fitted.ids_))


def test_an_ignored_column_is_no_feature(tables):
    graph = Graph.from_frames(*tables[:2], label="class", columns={"amount": "ignore"})
    fitted = NodeClassifier(**QUICK).fit(graph)
    assert (
        len(fitted.predict(Graph.from_frames(tables[2].drop(columns="amount"), known=fitted.ids_)))
        == 20
    )


def test_a_minority_of_one_in_400_is_found():
    rng = np.random.default_rng(0)
    rare = np.arange(40_100) % 401 == 0
    ring = rng.choice(np.flatnonzero(rare), (150, 2))
    ends = np.r_[rng.integers(len(rare), size=(100_000, 2)), ring]
    links = sp.coo_array((np.ones(len(ends)), ends.T), (len(rare),) * 2)
    features = rng.standard_normal((len(rare), 8)) + 0.9 * rare[:, None]
    graph = Graph.from_matrices(links, features, np.where(rare, "rare", "common"))
    classes = NodeClassifier(runs=1, epochs=15, members=["linear"]).fit(graph).metrics_["per_class"]
    assert classes["rare"]["recall"] > 0.5
    assert classes["common"]["recall"] > 0.9


def test_mistakes_are_named(graph, tables, tmp_path):
    with pytest.raises(UserError, match="Did you mean 'hidden'"):
        NodeClassifier(hiden=3)
    with pytest.raises(UserError, match="fit"):
        NodeClassifier().predict()
    fitted = NodeClassifier(**QUICK).fit(graph)
    with pytest.raises(UserError, match="known="):
        fitted.predict(Graph.from_frames(tables[0][:50], tables[1][:0], label="class"))
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        fitted.save(tmp_path)
    with pytest.raises(UserError, match="is a file"):
        fitted.save(tmp_path / "notes.txt")
    for method in (fitted.fit, fitted.predict, fitted.predict_table):
        with pytest.raises(UserError, match="not DataFrame"):
            method(tables[0])
    with pytest.raises(UserError, match="fit"):
        _ = NodeClassifier().embeddings_


def test_numpy_settings_are_saved_and_a_project_opens(graph, tmp_path):
    NodeClassifier(**QUICK | {"hidden": np.int64(8)}).fit(graph).save(tmp_path / "data")
    assert NodeClassifier.load(tmp_path).hidden == 8


def test_a_model_of_decimal_commas_refuses_a_text_that_reads_both_ways(tmp_path):
    rows = [f"n{n};{n},5;{'ab'[n > 30]}" for n in range(60)]
    (tmp_path / "nodes.csv").write_text("\n".join(["id;amount;label", *rows]))
    (tmp_path / "edges.csv").write_text("source;target\nn1;n2\nn2;n3\n")
    files = {role: tmp_path / f"{role}.csv" for role in ("nodes", "edges")}
    graph = Graph(**vars(read_graph(files, PrepareParams(label="label"))))
    model = NodeClassifier(kind="mlp", epochs=2, runs=1).fit(graph)

    def score(amount):
        row = pd.DataFrame({"id": ["new"], "amount": [amount]})
        return model.predict_proba(Graph.from_frames(row, known=model.ids_))

    assert np.array_equal(score("2,5"), score(2.5))
    with pytest.raises(UserError, match="decimal mark or a thousands separator"):
        score("2.500")
