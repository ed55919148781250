"""New nodes that were appended to a PyTorch Geometric `Data`."""

from types import SimpleNamespace

import numpy as np
import pytest

from gcnpipe import Graph, NodeClassifier, UserError
from gcnpipe.inputs.from_pyg import graph_from_pyg


def two_chains(nodes):
    """Even nodes form one chain, and odd ones another."""
    y, ends = np.arange(nodes) % 2, np.arange(2, nodes)
    edges = {"edge_index": np.stack([ends - 2, ends]), "edge_weight": ends / 10}
    return SimpleNamespace(x=np.eye(2)[y], y=y, edge_attr=ends / 7, **edges)


def test_the_nodes_after_the_known_ones_are_scored():
    model = NodeClassifier(epochs=30).fit(Graph.from_pyg(two_chains(60)))
    new = Graph(**vars(graph_from_pyg(two_chains(62), None, {}, model.ids_)))
    assert new.edges.tolist() == [[58, 60], [59, 61]]
    assert model.predict(new).tolist() == [0, 1]


@pytest.mark.parametrize("known", [[0, 1, 2, 3], [1, 0]])
def test_the_known_nodes_must_come_first_and_not_be_all(known):
    with pytest.raises(UserError, match="known nodes in their order, then new ones"):
        graph_from_pyg(two_chains(4), None, {}, known)
