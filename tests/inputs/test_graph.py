import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse as sp

from gcnpipe import Graph, UserError
from gcnpipe.tasks.task import read_labels

NODES = {"id": ["a", "b", "c"], "label": ["x", "y", "x"]}
EDGES = {"source": ["a", "b"], "target": ["b", "c"]}


def build(nodes=(), edges=(), **options):
    frames = pd.DataFrame(NODES | dict(nodes)), pd.DataFrame(EDGES | dict(edges))
    return Graph.from_frames(*frames, **options)


def ring(ids):
    return pd.DataFrame({"u": ids, "v": np.roll(ids, -1)})


@pytest.mark.parametrize(
    ("labels", "unlabelled", "numbers", "classes"),
    [
        (["x", " ", "007"], [], [1, -1, 0], ["007", "x"]),
        ([1.0, np.nan, 0.0], [], [1, -1, 0], ["0", "1"]),
        ([True, False, None], [], [1, 0, -1], ["False", "True"]),
        ([-1, 1, 1], [], [0, 1, 1], ["-1", "1"]),
        (["-1.0", "1.0", "0.0"], [-1], [-1, 1, 0], ["0.0", "1.0"]),
        (pd.Categorical(["b", "Later", "C"]), ["later"], [1, -1, 0], ["C", "b"]),
    ],
)
def test_labels(classes_of, labels_of, labels, unlabelled, numbers, classes):
    graph = build({"label": labels}, unlabelled=unlabelled)
    assert (labels_of(graph).tolist(), classes_of(graph)) == (numbers, classes)


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        ({"label": ["x", "x", None]}, {}, "only one class, 'x'"),
        ({"label": [[1], [2], [3]]}, {}, "one value"),
        ({"id": ["a", "b", "b"]}, {}, "rows 2 and 3 share the ID 'b' but differ in column 'label'"),
        ({"id": ["a", None, "c"]}, {}, "row 2 has no ID"),
        ({}, {"weight": [1, -2]}, "edge 2 has a negative weight"),
        ({}, {"weight": [1, None]}, "edge 2 has no usable weight"),
        ({}, {"weight": ["1", "high"]}, "'high', not a number"),
        ({}, {"target": ["B", "C"]}, "2 of the 2 edges .* such as 'B'"),
        ({"train_mask": [1, 1, 0], "test_mask": [0, 1, 1]}, {}, "node 1 is in two masks"),
        ({"train_mask": ["1", "x", "0"]}, {}, "column 'train_mask' holds 'x'"),
    ],
)
def test_faults(nodes, edges, message):
    with pytest.raises(UserError, match=message):
        read_labels(build(nodes, edges, task="classification"))


def test_repeated_rows_and_a_few_absent_ends_are_counted():
    graph = build(
        {"id": list("abac"), "label": list("xyxy"), "size": [np.nan, 1, np.nan, 2]},
        {"source": list("aabcz"), "target": list("bbbaa"), "weight": [1, 2, 3, 4, 5]},
    )
    assert graph.dropped == {"edges_to_absent_nodes": 1, "repeated_node_rows": 1}
    assert graph.edges.tolist() == [[0, 1], [0, 1], [1, 1], [2, 0]]
    assert graph.weights.tolist() == [1, 2, 3, 4]
    assert graph.columns.to_pydict() == {"size": [None, 1, 2]}


def test_weights_can_be_left_unread():
    assert build(edges={"weight": [1, -2]}, weight=False).weights is None


@pytest.mark.parametrize(
    "split",
    [
        {"set": ["Test", None, "train"]},
        {"train_mask": [False, False, True], "Test Mask": ["1", "0", "0"]},
        {"train_mask": ["0.0", None, "1.0"], "test_mask": ["T", "F", "F"]},
    ],
)
def test_a_split_becomes_parts_and_no_feature(split):
    graph = build(split)
    assert (graph.parts.tolist(), graph.columns) == ([[2, -1, 0]], None)


def test_a_named_split_holds_only_parts():
    with pytest.raises(UserError, match="'tset'"):
        build({"set": ["train", "val", "tset"]}, split="set")


def test_the_id_column_is_the_one_that_the_edges_fit():
    numbers = np.random.default_rng(0).permutation(50)
    nodes = pd.DataFrame({"id": numbers + 900, "label": numbers % 2, "account": numbers})
    graph = Graph.from_frames(nodes, ring(numbers))
    assert graph.edges[:2].tolist() == [[0, 1], [1, 2]]
    with pytest.raises(UserError, match="They fit the column 'account'"):
        Graph.from_frames(nodes, ring(numbers), id="id")
    with pytest.raises(UserError, match="fit both 'a_id' and 'b_id'"):
        Graph.from_frames(nodes.assign(a_id=numbers, b_id=numbers[::-1]), ring(numbers))


def test_row_numbers_serve_but_never_off_by_one():
    nodes = pd.DataFrame({"size": np.linspace(0, 1, 50), "label": np.arange(50) % 2})
    graph = Graph.from_frames(nodes, ring(np.arange(50)))
    assert (graph.ids[49].as_py(), graph.columns.column_names) == ("49", ["size"])
    with pytest.raises(UserError, match="numbered by row, from 0 to 49"):
        Graph.from_frames(nodes, ring(np.arange(1, 51)))
    with pytest.raises(UserError, match="fit both the row numbers, from 0, and 'id'"):
        Graph.from_frames(nodes.assign(id=np.arange(1, 51)), ring(np.arange(50)))


@pytest.mark.parametrize("index", [pd.Index([2, 0, 1]), pd.Index([2, 0, 1], name="user")])
def test_the_index_may_hold_the_ids(index):
    graph = Graph.from_frames(pd.DataFrame({"label": list("xyx")}, index), ring([2, 0]))
    assert (graph.edges.tolist(), graph.columns) == ([[0, 1], [1, 0]], None)


def test_the_ends_are_told_from_other_small_numbers():
    numbers = np.arange(50)
    nodes = pd.DataFrame({"id": numbers, "label": numbers % 2})
    edges = ring(numbers[::-1]).assign(stars=numbers % 5)
    for before in ({"transfer_id": numbers}, {"day": numbers + 2000}, {"kind": ["pays"] * 50}):
        graph = Graph.from_frames(nodes, pd.DataFrame(before).join(edges))
        assert np.array_equal(graph.edges, edges[["u", "v"]])
    with pytest.raises(UserError, match="edge-from"):
        Graph.from_frames(nodes, edges.assign(u=numbers + 100))


def test_new_nodes():
    known = build().ids
    edges = pd.DataFrame({"from": ["e", "d"], "to": ["b", "e"]})
    new = Graph.from_frames(pd.DataFrame({"name": ["d", "e"]}), edges, label="label", known=known)
    assert (new.edges.tolist(), new.label_columns) == ([[4, 1], [3, 4]], None)
    assert Graph.from_frames(pd.DataFrame({"id": ["d", "c"]}), known=known).nodes.tolist() == [3, 2]


def test_new_nodes_go_on_from_the_last_row_number():
    new = Graph.from_frames(pd.DataFrame({"age": [31.5, 52]}), known=pa.array(["0", "1"]))
    assert (new.ids.to_pylist(), new.columns.column_names) == (["2", "3"], ["age"])


@pytest.mark.parametrize("form", [np.array, sp.csr_matrix, sp.coo_array])
def test_from_matrices(labels_of, form):
    adjacency = form([[0, 1, 0], [0, 0, 1], [0, 0, 0]])
    graph = Graph.from_matrices(adjacency, form(np.eye(3)), ["b", None, "a"], ids=[7, 8, 9])
    assert (graph.edges.tolist(), graph.weights) == ([[0, 1], [1, 2]], None)
    assert (labels_of(graph).tolist(), graph.ids.to_pylist()) == ([1, -1, 0], ["7", "8", "9"])
    assert graph.features.dtype == np.float32
    assert Graph.from_matrices(adjacency * 2).weights.tolist() == [2, 2]
    with pytest.raises(UserError, match="one value for each of the 3 nodes"):
        Graph.from_matrices(adjacency, labels=[0, 1])
    with pytest.raises(UserError, match="N x N"):
        Graph.from_matrices(form(np.ones((3, 2))))


def test_a_features_frame_is_aligned_or_refused():
    features = pd.DataFrame({"size": [3, 1, 2]}, list("cab"))
    for frame in (features, features.reset_index(names="id")):
        graph = build(features=frame)
        assert (graph.features.ravel().tolist(), graph.feature_names) == ([1, 2, 3], ["size"])
    assert build(features=features.reset_index(drop=True)).features[0] == 3
    with pytest.raises(UserError, match="features' index"):
        build(features=features.rename(str.upper))
    with pytest.raises(UserError, match="features' index"):
        Graph.from_frames(pd.DataFrame(NODES)[::-1], features=features.reset_index(drop=True))


def test_a_lone_marker_and_too_few_masks(classes_of):
    graph = Graph.from_matrices(np.eye(3), labels=["u", "unknown", "n"], unlabelled="unknown")
    assert classes_of(graph) == ["n", "u"]
    with pytest.raises(UserError, match="three masks"):
        Graph.from_matrices(np.eye(2), masks=[[1, 0], [0, 1]])


def test_old_edges_do_not_hide_misspelt_new_ones():
    known = [f"n{number}" for number in range(100)]
    nodes = pd.DataFrame({"id": ["x", "y"]})
    right, wrong = (pd.concat([ring(known), ring(list(ids))]) for ids in ("xy", "XY"))
    assert len(Graph.from_frames(nodes, right, known=pd.Series(known)).edges) == 102
    with pytest.raises(UserError, match="2 of the 102 edges"):
        Graph.from_frames(nodes, wrong, known=known)


def test_a_column_called_split_is_never_quietly_a_feature():
    with pytest.raises(UserError, match="'holdout'"):
        build({"split": ["train", "val", "holdout"]})
    assert build({"split": ["2:1", "3:1", "2:1"]}).columns.column_names == ["split"]


def test_a_measurement_is_no_label():
    with pytest.raises(UserError, match="50 of them have one node each"):
        read_labels(
            Graph.from_matrices(np.eye(50), labels=np.linspace(0, 1, 50), task="classification")
        )


def test_notes_say_what_was_chosen_and_what_went_unused():
    with pytest.warns(UserWarning, match="prepare.edge_columns gives them no use: amount"):
        graph = build(edges={"amount": [1, 2]}, unlabelled=["unkown"], edge_columns={})
    assert graph.notes + read_labels(graph).notes == [
        "ID column: id",
        "Edge columns: source -> target; weight: none",
        "Task: classification",
        "No label is 'unkown', so that --unlabelled marks nothing",
    ]


def test_periods_and_intervals_are_read_as_they_print():
    graph = build(
        {"age": pd.cut([1, 7, 20], [0, 5, 9]), "month": pd.period_range("2024-01", None, 3, "M")}
    )
    assert graph.columns.to_pydict() == {
        "age": ["(0, 5]", "(5, 9]", None],
        "month": ["2024-01", "2024-02", "2024-03"],
    }


def test_a_features_frame_may_mix_booleans_and_numbers():
    features = pd.get_dummies(pd.DataFrame({"size": pd.array([3, 1, 2]), "kind": list("uvu")}))
    assert build(features=features).features.tolist() == [[3, 1, 0], [1, 0, 1], [2, 1, 0]]
