import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.tasks.task import read_labels

ADJACENCY = sp.csr_array([[0, 2, 0], [0, 0, 1], [0, 0, 0]])
PICKLED = np.array({"any": "object"})


def parts(prefix, matrix):
    return {prefix + part: getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")}


@pytest.fixture
def read_arrays(read, tmp_path):
    def read_arrays(**arrays):
        np.savez(tmp_path / "graph.npz", **arrays)
        return read(graph=tmp_path / "graph.npz")

    return read_arrays


@pytest.mark.parametrize("joint", ["_", "_matrix."])
def test_csr_parts_with_names(classes_of, labels_of, read_arrays, joint):
    graph = read_arrays(
        **parts(f"adj{joint}", ADJACENCY),
        **parts(f"attr{joint}", sp.csr_array(np.eye(3, 2))),
        labels=[0, 1, -1],
        class_names=["z", "a"],
        node_names=["x\n", "y\n", "w\n"],
        attr_names=["cat", "dog"],
        metadata=PICKLED,
    )
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0, 1], [1, 2]], [2, 1])
    assert (labels_of(graph).tolist(), classes_of(graph)) == ([1, 0, -1], ["a", "z"])
    assert (graph.ids.to_pylist(), graph.feature_names) == (["x", "y", "w"], ["cat", "dog"])
    assert graph.features.toarray().tolist() == [[1, 0], [0, 1], [0, 0]]


def test_edges_and_masks(read_arrays):
    train, validation, test = np.eye(3, dtype=bool)
    graph = read_arrays(
        edges=[[0, 1], [1, 2], [2, 2]],
        node_features=np.ones((3, 2)),
        node_labels=[0, 1, 1],
        train_masks=[train, test],
        val_masks=[validation, validation],
        test_masks=[test, train],
    )
    assert graph.edges.tolist() == [[0, 1], [1, 2], [2, 2]]
    assert graph.parts.tolist() == [[0, 1, 2], [2, 1, 0]]


def test_a_folder_of_arrays(labels_of, read, tmp_path):
    np.savez(tmp_path / "edge_index.npz", [[0, 1, 2], [1, 2, 0]])
    np.save(tmp_path / "y.npy", [[5], [3], [5]])
    graph = read(graph=tmp_path)
    assert (graph.edges.tolist(), labels_of(graph).tolist()) == (
        [[0, 1], [1, 2], [2, 0]],
        [1, 0, 1],
    )


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"adj_matrix": PICKLED}, "'adj_matrix' is a pickle.*convert it"),
        ({"links": [[0, 1]]}, "holds labels, links"),
        ({"edges": [[0, 3]]}, "names node 3"),
        ({"edges": [[0, 1]], "x": np.ones((2, 2))}, "each of the 3 nodes"),
        ({"edges": [[0, 1]], "x": np.full((3, 1), np.nan)}, "NaN"),
        (parts("adj_", -ADJACENCY), "negative weight"),
        (parts("adj_", ADJACENCY) | {"adj_indices": [1, 99]}, "cannot be read"),
    ],
)
def test_faults(read_arrays, arrays, message):
    with pytest.raises(UserError, match=message):
        read_arrays(labels=[0, 1, 1], **arrays)


def test_a_marker_that_matches_no_label_is_noted(read, tmp_path):
    np.savez(path := tmp_path / "graph.npz", edges=[[0, 1]], y=[0, 1, 2])
    assert "No label is 9" in read_labels(read(graph=path, unlabelled=[9])).notes[-1]
    assert read_labels(read(graph=path, unlabelled=[2])).notes == ["Task: classification"]


def test_names_may_be_utf8_bytes(read_arrays):
    graph = read_arrays(edges=[[0, 1]], y=[0, 1], node_names=["é".encode(), b"b"])
    assert graph.ids.to_pylist() == ["é", "b"]


def test_an_adjacency_of_words_is_refused(read_arrays):
    with pytest.raises(UserError, match="the adjacency must be N x N numbers"):
        read_arrays(adj_matrix=[["a", "b"], ["c", "d"]], y=[0, 1])
