"""Nodes that appear only in the edges, and the mistakes that must not pass for them."""

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, steps
from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph

SIZE = 120
WORDS = ["".join(word) for word in np.random.default_rng(1).choice([*"abcdefghiklmno"], (SIZE, 8))]
NAMES = {"numbers": int, "codes": "p{}".format, "words": WORDS.__getitem__}


def tables(name=NAMES["codes"], listed=range(2, SIZE, 4)):
    pairs = np.random.default_rng(0).integers(0, SIZE, (700, 2))
    nodes = pd.DataFrame({"person": map(name, listed), "team": [f"t{i % 3}" for i in listed]})
    return nodes, pd.DataFrame(pairs, columns=["caller", "callee"]).map(name)


@pytest.fixture
def read(tmp_path):
    def read(nodes, edges, features=None, header=True, known=None, **params):
        files = {"nodes": tmp_path / "n.csv", "edges": tmp_path / "e.csv"}
        nodes.to_csv(files["nodes"], index=False)
        edges.to_csv(files["edges"], index=False, header=header)
        files |= {"features": features} if features else {}
        return read_graph(files, PrepareParams.parse({"label": "team"} | params), known)

    return read


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("name", NAMES)
def test_they_become_unlabelled_nodes(read, labels_of, name, header):
    nodes, edges = tables(NAMES[name])
    graph = read(nodes, edges, header=header)
    assert np.array_equal(np.array(graph.ids)[graph.edges], edges.astype(str))
    assert (labels_of(graph) >= 0).tolist() == [True] * 30 + [False] * 90
    assert graph.warnings[0].endswith("taken as unlabelled: 90")


def test_a_first_edge_between_two_of_them_is_no_header(read):
    nodes, edges = tables()
    edges.loc[0] = ["p901", "p902"]
    assert len(read(nodes, edges, header=False).edges) == len(edges)


def test_frames_keep_the_type_of_their_ids():
    nodes, edges = tables(int)
    with pytest.warns(UserWarning, match="only in the edges"):
        graph = Graph.from_frames(nodes, edges, label="team")
    assert (len(graph), graph.id_type) == (SIZE, "int64")


def test_their_blank_cells_change_no_kind_and_no_shape(read):
    nodes, edges = tables()
    nodes = nodes.assign(land="Peru", row=range(30), age=np.arange(30) % 7, old=[True, False] * 15)
    among = edges[edges.isin(set(nodes.person)).all(axis=1)]
    alone, joined = (steps.choose(read(nodes, e)).prepared.params for e in (among, edges))
    assert (joined.columns, joined.shape) == (alone.columns, alone.shape)
    assert steps.prepare(read(nodes, edges, **joined.as_dict())).features.shape[0] == SIZE


def test_a_missing_end_is_no_node(read):
    nodes, edges = tables()
    edges.loc[:3, "callee"] = ["", "NULL", "\\N", "-1"]
    graph = read(nodes, edges)
    assert (len(graph), graph.dropped["edges_to_absent_nodes"]) == (SIZE, 4)


@pytest.mark.parametrize(
    "respell", [str.upper, "{}_".format, lambda name: name.replace("p", "p00"), "x-{}".format]
)
def test_other_spellings_are_asked_about(read, respell):
    nodes, edges = tables(listed=range(SIZE))
    edges[:150] = edges[:150].map(respell)
    with pytest.raises(UserError, match=r"another spelling|not written like"):
        read(nodes, edges)


def test_slips_of_a_letter_are_asked_about(read):
    nodes, edges = tables(NAMES["words"], range(SIZE))
    edges[:150] = edges[:150].map(lambda name: name[:3] + "z" + name[4:])
    with pytest.raises(UserError, match="another spelling"):
        read(nodes, edges)


@pytest.mark.parametrize("shop", ["s{}".format, lambda i: i + 5000, lambda i: i % 25, (7).__mul__])
def test_a_second_kind_of_node_is_asked_about(read, shop):
    nodes, edges = tables(int)
    edges = pd.DataFrame({"person": edges.caller, "shop": edges.callee.map(shop)})
    with pytest.raises(UserError, match="'shop' may hold another kind"):
        read(nodes, edges)


@pytest.mark.parametrize("listed", [range(90, 300, 3), range(40)])
def test_another_graphs_file_is_asked_about_and_an_option_settles_it(read, listed):
    nodes, edges = tables(int, listed)
    with pytest.raises(UserError, match="--edge-only-nodes"):
        read(nodes, edges)
    assert len(read(nodes, edges, edge_only_nodes="add")) == len({*listed, *range(SIZE)})


def test_a_project_that_had_a_row_for_every_node_stops_when_rows_go(read):
    nodes, edges = tables(listed=range(SIZE))
    params = steps.choose(read(nodes, edges)).prepared.params
    with pytest.raises(UserError, match="name a node that is not in"):
        read(nodes[::3], edges, **params.as_dict())


def test_new_nodes_bring_others_with_them_only_if_training_did(read):
    nodes, edges = tables()
    known = read(nodes, edges).ids
    nodes, edges = tables("q{}".format)
    with pytest.raises(UserError, match="not in the trained graph"):
        read(nodes, edges, known=known)
    assert len(read(nodes, edges, known=known, edge_only_nodes="add")) == len(known)


def test_features_reach_them_by_id_and_never_by_position(read, tmp_path):
    nodes, edges = tables(int)
    pd.DataFrame({"person": range(SIZE), "height": range(SIZE)}).to_csv(
        tmp_path / "f.csv", index=False
    )
    graph = read(nodes, edges, tmp_path / "f.csv")
    assert graph.columns["height"].to_pylist() == list(map(int, graph.ids.to_pylist()))
    np.save(tmp_path / "f.npy", np.ones((SIZE, 2)))
    with pytest.raises(UserError, match="their order is unknown"):
        read(nodes, edges, tmp_path / "f.npy")
