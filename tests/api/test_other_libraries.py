"""Graph.from_networkx and Graph.from_pyg."""

from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
import torch

from gcnpipe import Graph, NodeClassifier
from gcnpipe.core.errors import UserError


def cliques(kind=nx.Graph):
    """Two cliques of 20, numbered from 100. Every fifth node has no label."""
    graph = kind(nx.convert_node_labels_to_integers(nx.barbell_graph(20, 0), 100))
    for node, attributes in graph.nodes(data=True):
        attributes |= {"vector": np.array([node % 3, node // 120.0])}
        attributes |= {"club": node // 120} if node % 5 else {}
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_each_class_of_graph_keeps_its_edges(kind):
    source = cliques(kind)
    source.add_edge(101, 100, weight=3, channel="web")
    graph = Graph.from_networkx(source, label="club")
    found = zip(*(graph.edges.T + 100).tolist(), graph.weights.tolist(), strict=True)
    assert list(found) == list(source.edges(data="weight", default=1))
    assert graph.edge_columns["channel"].drop_null().to_pylist() == ["web"]
    assert graph.columns.column_names == ["vector"]


def test_ids_and_labels_come_back_in_their_type_and_new_nodes_join():
    source = cliques()
    source.add_edge(100, 101, weight=2)
    model = NodeClassifier(epochs=30).fit(Graph.from_networkx(source, label="club"))
    assert model.ids_.to_pylist() == list(source)
    assert model.predict().tolist() == [0] * 20 + [1] * 20
    source.add_node(7, vector=[0, 1.0])
    source.add_edges_from((7, node) for node in range(125, 135))
    new = Graph.from_networkx(source, known=model.ids_)
    assert (len(new), len(new.edges)) == (1, 10)
    assert model.predict(new).tolist() == [1]


def test_other_nodes_become_text_if_that_tells_them_apart():
    grid = nx.grid_2d_graph(2, 2)
    nx.set_node_attributes(grid, "a", "club")
    with pytest.warns(UserWarning, match="str"):
        assert Graph.from_networkx(grid, label="club").ids[1].as_py() == "(0, 1)"
    with pytest.raises(UserError, match="1 and '1' would have the same ID"):
        Graph.from_networkx(nx.Graph([(1, "1")]))


def test_networkx_mistakes_are_named():
    with pytest.raises(UserError, match="vector, club"):
        Graph.from_networkx(cliques())
    with pytest.raises(UserError, match="not list"):
        Graph.from_networkx([(0, 1)])


def tensors(**changes):
    return {
        "x": torch.eye(4, requires_grad=True),
        "edge_index": torch.tensor([[0, 2], [1, 1]]),  # square, so it could be read transposed
        "y": torch.tensor([[0], [1], [0], [1]]),
        "edge_weight": torch.tensor([0.5, 2], dtype=torch.bfloat16),
        "edge_attr": torch.tensor([[1.0, 2], [3, 4]]),
        "train_mask": torch.tensor([True, True, False, False]),
        "test_mask": torch.tensor([False, False, True, False]),
    } | changes


@pytest.mark.parametrize("x", [torch.eye(4), torch.eye(4).to_sparse(), np.eye(4)])
def test_every_part_of_a_data_is_read(x):
    graph = Graph.from_pyg(SimpleNamespace(**tensors(x=x)))
    assert graph.edges.tolist() == [[0, 1], [2, 1]]
    assert graph.weights.tolist() == [0.5, 2]
    assert graph.edge_columns.to_pydict() == {"edge_attr_0": [1, 3], "edge_attr_1": [2, 4]}
    assert graph.label_columns.first.to_pylist() == [0, 1, 0, 1]
    assert graph.parts.tolist() == [[0, 0, 2, -1]]
    assert (graph.features @ np.arange(4)).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"edge_index": None}, "with an edge_index"),
        ({"edge_index": torch.zeros(3, 2, dtype=torch.long)}, r"shape \[2, E\]"),
        ({"edge_index": torch.tensor([[0, 1], [1, 9]])}, "names node 9"),
        ({"edge_attr": torch.ones(3)}, "edge_attr must have a row of numbers"),
        ({"edge_weight": torch.tensor([1, -1])}, "negative weight"),
        ({"y": torch.tensor([1])}, "each of the 4 nodes"),
    ],
)
def test_pyg_mistakes_are_named(changes, message):
    with pytest.raises(UserError, match=message):
        Graph.from_pyg(SimpleNamespace(**tensors(**changes)))


def test_pygs_own_classes(monkeypatch):
    monkeypatch.setitem(vars(torch.jit), "script", lambda f: f)  # which PyG 2.8 needs to load
    pyg = pytest.importorskip("torch_geometric")
    source = pyg.utils.from_networkx(nx.barbell_graph(20, 0))
    source.y, source.edge_attr = torch.arange(40) // 20, torch.arange(source.num_edges) % 7 / 2
    assert NodeClassifier(epochs=30).fit(Graph.from_pyg(source)).predict().tolist() == [*source.y]
    assert len(Graph.from_pyg(pyg.data.Data(**tensors(x=None)))) == 4
    with pytest.raises(UserError, match=r"HeteroData has.*to_homogeneous"):
        Graph.from_pyg(pyg.data.HeteroData(paper={"x": torch.eye(2)}))
