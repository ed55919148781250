"""Scoring after an update, against building everything again with the same weights."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from planted import QUICK, SIZE, graph, tables

from gcnpipe import Graph, NodeClassifier
from gcnpipe.core.errors import UserError
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.columns.column import Columns
from gcnpipe.inputs.table import Table
from gcnpipe.inputs.updates import pair_columns, read_for, refuse_respelt
from gcnpipe.models.members import MEMBERS


def recomputed(fitted, nodes, edges, directed):
    """Probabilities for the unlabelled nodes, from whole matrices of the updated tables."""
    predictor, whole = fitted._predictor, graph(nodes, edges)
    scorer, encoders, everyone = predictor.trained, predictor.encoders, np.arange(len(nodes))
    if encoders.structure:
        _, features = encoders.structure.transform(whole.edges, len(nodes), everyone)
    else:
        features = encoders.transform(whole)
    params = NormalizeParams(
        "symmetric", scorer.inputs.scaling, directed, scorer.inputs.weight_unit
    )
    inputs = normalize(whole.edges, whole.weights, features, params)
    if surroundings := scorer.surroundings:
        listed = predictor.edge_encoders.transform(whole, Columns(whole, of_edges=True))
        own = surroundings.encoder.project(features, everyone * 0)
        labelled = np.flatnonzero(nodes["area"].notna())
        known = type(scorer.known)(
            labelled, (nodes["area"][labelled] == "urban").to_numpy(np.int32)
        )
        around = replace(surroundings, edges=listed, own=own).knowing(known, predictor.target)
        columns = around.columns(everyone)
        inputs = replace(inputs, context=replace(surroundings.context, columns=columns))
    return predictor.target.answer(scorer.model.predict(inputs, everyone)).values


@pytest.mark.parametrize(
    ("settings", "weighted", "featureless"),
    [
        ({"kind": "gcn"}, True, False),
        ({"kind": "sage", "directed": True}, True, True),
        ({"members": ["linear", "trees"]}, True, False),
        ({"members": ["linear"]}, False, True),
    ],
)
def test_new_nodes_rows_edges_and_labels_score_as_a_full_recomputation(
    settings, weighted, featureless
):
    nodes, edges = tables("edge amount", SIZE + 20)
    truth, rng = nodes["area"].copy(), np.random.default_rng(0)
    nodes.loc[200:, "area"] = None
    nodes = nodes.drop(columns=["beds"] * featureless)
    edges = edges.assign(weight=rng.uniform(1, 9, len(edges))) if weighted else edges
    late = edges[["from", "to"]].isin([*nodes["id"][SIZE:]]).any(axis=1) | (edges.index < 100)
    old, news = edges[~late], pd.concat([edges[late], edges[~late][:30]])  # some pairs link again
    fitted = NodeClassifier(**QUICK, **settings).fit(graph(nodes[:SIZE], old))

    after = nodes.copy()
    if not featureless:
        after.loc[[3, 250], "beds"] = 9.0
    after.loc[200:209, "area"] = truth[200:210]
    rows = after.iloc[[*range(SIZE, SIZE + 20), 250, 3]].drop(columns=["area", "part"])
    new = Graph.from_frames(rows, news, known=fitted.ids_)
    labels = after.set_index("id")["area"][200:210]
    table = fitted.predict_table(new, nodes="all", labels=labels).set_index("id").loc[nodes["id"]]

    expected = recomputed(fitted, after, pd.concat([old, news]), settings.get("directed", False))
    np.testing.assert_allclose(table[["p_rural", "p_urban"]][210:], expected[210:], atol=2e-4)
    assert table["split"].tolist() == ["known"] * SIZE + ["new"] * 20
    assert table["label"][200:210].tolist() == truth[200:210].tolist()


@pytest.fixture(scope="module")
def trained():
    nodes, edges = tables("edge amount")
    return NodeClassifier(**QUICK, members=list(MEMBERS)).fit(graph(nodes, edges)), nodes, edges


def test_edges_alone_score_their_ends_again(trained):
    fitted, _, _ = trained
    before = fitted.predict_table().set_index("id")
    rural = before.index[before["predicted"] == "rural"][0]
    edges = pd.DataFrame({"from": rural, "to": ["c200"] * 40, "balance": -60.0})
    table = fitted.predict_table(
        Graph.from_frames(None, edges, known=fitted.ids_), nodes="affected"
    )
    assert set(table["id"]) == {rural, "c200"}
    assert table.set_index("id")["predicted"][rural] == "urban"


def test_the_whole_edge_file_sent_again_changes_nothing(trained):
    fitted, _, edges = trained
    again = Graph.from_frames(None, edges[::-1], known=fitted.ids_)
    assert fitted.predict_table(again, nodes="affected").empty
    np.testing.assert_allclose(
        fitted.predict_table(again, nodes="all")["p_urban"],
        fitted.predict_table()["p_urban"],
        atol=1e-5,
    )


def test_a_stranger_costs_its_edge_but_misspelt_ids_fail_the_request(trained):
    fitted, _, edges = trained
    with pytest.warns(UserWarning, match="such as 'nobody': 1"):
        Graph.from_frames(None, edges[:1].assign(to="nobody"), known=fitted.ids_)
    with pytest.raises(UserError, match="Spell IDs as in training"):
        Graph.from_frames(None, edges[:9].assign(to="C7"), known=fitted.ids_)


def test_a_label_that_training_never_saw_is_refused(trained):
    with pytest.raises(UserError, match="has not seen: 'suburban'"):
        trained[0].predict_table(labels=pd.Series({"c1": "suburban"}))


def test_labels_that_clash_are_refused_and_one_that_overturns_is_named(trained):
    fitted, nodes, _ = trained
    with pytest.raises(UserError, match="'c1' two different labels"):
        fitted.queue(labels=pd.Series(["rural", "urban"], ["c1", "c1"]))
    other = {"rural": "urban", "urban": "rural"}[nodes["area"][1]]
    with pytest.warns(UserWarning, match="replace the project's, for this scoring: c1$"):
        fitted.predict_table(labels=pd.Series({"c1": other, "c2": nodes["area"][2]}))


def test_a_known_id_in_another_case_is_not_taken_for_a_new_node(trained):
    new = Graph.from_frames(pd.DataFrame({"id": ["C7"], "beds": 1.0}), known=trained[0].ids_)
    with pytest.raises(UserError, match="known 'c7' only in upper and lower case"):
        trained[0].predict(new)


def test_an_id_that_lost_its_leading_zeros_is_no_new_node():
    with pytest.raises(UserError, match="known '0017' only in"):
        refuse_respelt(pa.array(["17"]), pa.array(["0016", "0017"]))
    refuse_respelt(pa.array(["17", "160"]), pa.array(["016", "0016", "0017"]))  # zeros count here


@pytest.mark.parametrize("header", [["Product", "Customer"], ["product_id", "customer id"]])
def test_the_ends_of_pairs_go_by_their_names(header):
    table = Table("pairs", pa.table([["p"], ["c"]], header))
    ends = pair_columns(table, ["Customer ID", "Product ID"])
    assert [end[0].as_py() for end in ends] == ["c", "p"]


def test_new_labels_are_read_in_the_encoding_of_the_nodes(tmp_path):
    (path := tmp_path / "verdicts.csv").write_bytes("id,label\na,不正\n".encode("cp932"))
    params = PrepareParams(id="id", label="label", encodings={"nodes": "cp932"})
    assert read_for(path, "labels", params, pa.array(["a"])).cells["label"][0].as_py() == "不正"
