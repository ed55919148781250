from dataclasses import replace

import numpy as np
import pytest

from gcnpipe import steps
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.summary import summarize
from gcnpipe.inputs.read import read_graph


def test_oddities_are_counted(prepare, graph):
    edges = [(0, 1), (1, 0), (0, 1), (1, 2), (1, 3), (4, 4)]
    odd = graph(edges=edges, labels=[0, 0, 1, -1, 1], dropped={"edges_to_absent_nodes": 2})
    assert summarize(replace(prepare(odd), features=np.eye(5, 3))) == {
        "nodes": 5,
        "labelled_nodes": 4,
        "isolated_nodes": 1,
        "edge_rows": 6,
        "undirected_pairs": 3,
        "duplicate_edges": 2,
        "self_loops": 1,
        "edges_to_absent_nodes": 2,
        "largest_degree": 3,
        "edge_homophily": 0.5,
        "features": 3,
        "nonzero_features": 3,
        "classes": 2,
        "class_counts": {"class 0": 2, "class 1": 2},
    }


def test_a_graph_without_edges_has_no_homophily(prepare, graph):
    found = summarize(prepare(graph(features=np.eye(2), labels=[0, 1])))
    assert (found["edge_homophily"], found["isolated_nodes"]) == (None, 2)


def test_the_right_answers_for_cora(cora):
    found = summarize(steps.prepare(cora))
    assert (found["nodes"], found["features"], found["nonzero_features"]) == (2708, 1433, 49216)
    assert (found["edge_rows"], found["undirected_pairs"], found["self_loops"]) == (5429, 5278, 0)
    assert found["largest_degree"] == 168
    assert found["edge_homophily"] == pytest.approx(0.810, abs=5e-4)
    assert list(found["class_counts"].values()) == [298, 418, 818, 426, 217, 180, 351]


def test_the_right_answers_for_citeseer(shared):
    citeseer = read_graph({"graph": shared / "linqs/citeseer.zip"}, PrepareParams())
    found = summarize(steps.prepare(citeseer))
    keys = "undirected_pairs", "edges_to_absent_nodes", "self_loops", "isolated_nodes"
    assert [found[key] for key in keys] == [4536, 17, 124, 48]
