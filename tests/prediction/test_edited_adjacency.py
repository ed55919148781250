import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.prediction.edited_adjacency import EditedAdjacency

FORMS = st.builds(
    NormalizeParams,
    weight_unit=st.just(1.0),
    adjacency=st.sampled_from(["symmetric", "random_walk"]),
    directed=st.booleans(),
)


def pairs(size):
    node = st.integers(0, size - 1)
    return st.lists(st.tuples(node, node), max_size=25).map(lambda e: np.int32(e).reshape(-1, 2))


def build(edges, weights, size, params):
    return normalize(edges, weights, np.ones((size, 1), np.float32), params).adjacency


def assert_same(edited, rebuilt):
    nodes = np.arange(rebuilt.size)
    for direction in range(rebuilt.directions):
        ours, expected = edited.rows(nodes, direction), rebuilt.rows(nodes, direction)
        assert ours.nnz == expected.nnz
        assert ours.toarray() == pytest.approx(expected.toarray(), abs=1e-5)


@given(pairs(6), pairs(9), FORMS)
def test_an_enlarged_graph_equals_one_built_whole(old, new, params):
    edited = EditedAdjacency.enlarged(
        build(old, None, 6, params), 9, EdgeList(old), EdgeList(np.r_[old, new]), new.ravel()
    )
    assert_same(edited, build(np.r_[old, new], None, 9, params))


@given(pairs(6), FORMS)
def test_a_cut_link_equals_one_never_made(edges, params):
    edges = np.r_[edges, np.int32([[4, 1]])]
    weights = np.linspace(0.3, 3, len(edges), dtype=np.float32)
    kept = (np.sort(edges) != [1, 4]).any(1)
    edited = EditedAdjacency.without_link(build(edges, weights, 6, params), 4, 1)
    assert_same(edited, build(edges[kept], weights[kept], 6, params))
