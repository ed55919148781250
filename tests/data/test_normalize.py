import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.data.normalize import Inputs, NormalizeParams, normalize, scale_rows

EDGES = np.array([[0, 1], [1, 0], [0, 1], [2, 1], [2, 2]])  # repeats, a self loop; node 3 is alone
FEATURES = np.ones((4, 1), np.float32)


def adjacency(weights=None, **params):
    return normalize(EDGES, weights, FEATURES, NormalizeParams(**params)).adjacency.matrix.toarray()


@pytest.mark.parametrize(
    ("weights", "first", "second"), [(None, 1, 1), (np.float32([2, 4, 3, 0.5, 9]), 5 / 3, 0.5 / 3)]
)
def test_both_forms_follow_their_formulas(weights, first, second):
    looped = np.eye(4)
    looped[[0, 1], [1, 0]], looped[[1, 2], [2, 1]] = first, second
    degrees = looped.sum(1, keepdims=True)
    np.testing.assert_allclose(adjacency(weights), looped / np.sqrt(degrees * degrees.T), 1e-6)
    np.testing.assert_allclose(adjacency(weights, adjacency="random_walk"), looped / degrees, 1e-6)


def test_a_directed_graph_keeps_incoming_and_outgoing_neighbours_apart():
    incoming, outgoing = np.split(adjacency(directed=True), 2)
    assert np.flatnonzero(incoming[1]).tolist() == [0, 1, 2]
    assert np.flatnonzero(outgoing[1]).tolist() == [0, 1]


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("scaling", "norm"), [("sum", 7), ("unit", 5), ("none", 1)])
def test_rows_are_scaled_and_a_zero_row_stays_zero(form, scaling, norm):
    rows = np.float32([[3, -4], [0, 0]])
    np.testing.assert_allclose(sp.csr_array(scale_rows(form(rows), scaling)).toarray(), rows / norm)


def test_coras_adjacency_has_the_known_entries(cora, tmp_path):
    normalize(cora.edges, None, cora.features, NormalizeParams(features="sum")).save(tmp_path)
    matrix = sp.load_npz(tmp_path / "adjacency.npz")
    assert matrix.nnz == 13_264
    assert matrix.sum() == pytest.approx(2505.339, abs=1e-3)
    np.testing.assert_allclose(Inputs.load(tmp_path).features.sum(1), 1, 1e-5)


@pytest.mark.parametrize("unit", [1e-6, 1e9])
def test_the_unit_of_the_weights_does_not_matter(unit):
    edges, weights = np.array([[0, 1], [1, 2], [2, 3]]), np.float32([1, 4, 2])
    plain, scaled = (
        normalize(edges, weights * factor, np.eye(4), NormalizeParams()).adjacency.matrix.toarray()
        for factor in (1, unit)
    )
    np.testing.assert_allclose(scaled, plain, rtol=1e-5)
