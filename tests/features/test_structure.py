import numpy as np
import pytest

from gcnpipe.features.structure import DEGREE_PROFILE, Structure

ROLES = len(DEGREE_PROFILE)


@pytest.fixture(scope="module")
def communities():
    """Edges among 400 nodes that mostly stay within their block of 100."""
    pairs = np.random.default_rng(0).integers(0, 400, (12_000, 2))
    return pairs[(pairs[:, 0] // 100 == pairs[:, 1] // 100) | (np.arange(12_000) < 300)]


def test_positions_find_communities(communities):
    place = Structure.fit(communities, 400)[1][:, ROLES:]
    centres = place.reshape(4, 100, -1)[:, :20].mean(1)
    assert ((place @ centres.T).argmax(1) == np.arange(400) // 100).mean() > 0.95


def test_roles_are_the_degrees_of_a_node_and_its_neighbours():
    structure, features = Structure.fit(np.array([[0, 1], [0, 2], [0, 3], [3, 4]]), 6)
    roles = features[:, :ROLES] * structure.spread + structure.centre
    theirs = np.log1p([1, 1, 2])
    hub = [np.log1p(3), theirs.mean(), theirs.std(), theirs.min(), theirs.max()]
    np.testing.assert_allclose(roles[[0, 5]], [hub, np.zeros(ROLES)], atol=1e-5)


def test_order_direction_and_repeats_of_edges_change_nothing(communities):
    again = np.vstack([communities[::-1, ::-1], communities[:50], [[7, 7]]])
    assert Structure.fit(again, 400)[1].tobytes() == Structure.fit(communities, 400)[1].tobytes()


def test_a_new_node_with_the_same_neighbours_gets_the_same_row(communities):
    edges = np.vstack([communities, [[400, 3], [5, 400]]])
    structure, features = Structure.fit(edges, 401)
    nodes, rows = structure.transform(np.vstack([edges, [[3, 401], [401, 5]]]), 402, [3, 5, 401])
    assert nodes[-2:].tolist() == [400, 401]
    np.testing.assert_allclose(rows[-1], rows[-2], atol=1e-6)
    np.testing.assert_allclose(rows[-1, 5:], features[400, 5:], atol=1e-6)  # it lies where that did


@pytest.mark.parametrize("edges", [[], [[0, 0]], [[0, 1]], [[0, 1], [1, 2], [2, 0]]])
def test_tiny_graphs_have_finite_features(edges):
    structure, features = Structure.fit(np.array(edges, np.int32).reshape(-1, 2), 3)
    assert features.shape == (3, len(structure.names())) and np.isfinite(features).all()
