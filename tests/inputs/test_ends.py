import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, UserError

RNG = np.random.default_rng(0)
NODES = pd.DataFrame({"member": np.arange(1, 301), "label": np.arange(300) % 2})
A, B, C = RNG.integers(1, 301, (3, 900))
SMALL = RNG.integers(1, 40, 900)


@pytest.mark.parametrize(
    "columns",
    [
        {"minutes": SMALL, "host": A, "guest": B},
        {"host": A, "minutes": SMALL, "guest": B},
        {"fee": C, "caller": A, "callee": B},
        {"line": np.arange(900) + 1, "host": A, "guest": B},
        {"host": A, "guest": B, "amount": C},
        {"host": A, "guest": B, "set1": SMALL, "set2": SMALL[::-1]},
        {"host": A, "guest": B, "kg_in": RNG.geometric(0.05, 900), "kg_out": SMALL},
        {"host": A, "guest": B, "host_age": SMALL + 17},
        {"from": "2031-01-05", "to": "2031-02-05", "host": A, "guest": B},
        {"source": "till", "sender": A, "recipient": B},
    ],
)
def test_a_number_that_could_be_an_id_is_no_end(columns):
    edges = Graph.from_frames(NODES, pd.DataFrame(columns)).edges
    assert np.array_equal(edges + 1, np.c_[A, B])


def test_three_columns_of_ids_are_a_question():
    edges = pd.DataFrame({"agent": C, "buyer": A, "vendor": B})
    with pytest.raises(UserError, match=r"'agent', 'buyer', 'vendor' all hold.*--edge-from"):
        Graph.from_frames(NODES, edges)
    graph = Graph.from_frames(NODES, edges, edge_from="buyer", edge_to="vendor")
    assert np.array_equal(graph.edges + 1, np.c_[A, B])


@pytest.mark.parametrize("clubs", [12, 200])
def test_another_kind_of_node_is_not_taken_for_this_one(clubs):
    edges = pd.DataFrame({"member": A, "club": B % clubs + 1})
    with pytest.raises(UserError, match=r"'club' runs from 1 to .* another kind of node"):
        Graph.from_frames(NODES, edges)
    assert len(Graph.from_frames(NODES, edges, edge_from="member", edge_to="club").edges) == 900


@pytest.mark.parametrize("times", [1.1e9 + 60 * A, 1.7e12 + A, 20310101 + SMALL % 28])
def test_times_are_no_weights(times):
    graph = Graph.from_frames(NODES, pd.DataFrame({"u": A, "v": B, "weight": times}))
    assert graph.edge_columns.column_names == ["weight"]
    assert (graph.weights, graph.params.weight) == (None, False)


def test_edges_that_play_no_part_are_said():
    edges = pd.DataFrame({"u": [1, 2, 3, 4], "v": [2, 3, 4, 777], "weight": [0, 1, 1, 1]})
    with pytest.warns(UserWarning) as said:
        Graph.from_frames(NODES, edges)
    assert [str(warning.message) for warning in said] == [
        "Edges left out, as they name a node that has no row, such as '777': 1",
        "Edges left out, as their weight is 0: 1",
    ]


def test_ids_are_kept_when_there_are_no_edges():
    nodes = pd.DataFrame({"sku": ["k9", "k3", "k5"], "label": list("xyx")})
    assert Graph.from_frames(nodes).ids.to_pylist() == ["k9", "k3", "k5"]
    new = Graph.from_frames(pd.DataFrame({"member": [70, 50]}), known=[0, 1, 2])
    assert new.ids.to_pylist() == ["70", "50"]


def test_stars_do_not_stand_in_for_ends_that_name_no_node():
    edges = pd.DataFrame({"source": A + 900, "target": B + 900, "stars": SMALL, "days": SMALL})
    with pytest.raises(UserError, match="name a node that is not in"):
        Graph.from_frames(NODES, edges)


@pytest.mark.parametrize(
    "columns",
    [
        {"mid": A, "cid": SMALL},
        {"member": A, "club": RNG.choice(RNG.integers(1, 301, 30), 900)},
        {"member": A, "club": B % 270 + 1},
        {"member_id": np.r_[A, 7], "club_id": np.r_[B, 7]},
        {"member_id": np.arange(1, 301), "club_id": SMALL[:300]},
    ],
    ids=["short names", "scattered", "nearly as many", "as many", "one each"],
)
def test_a_second_kind_of_node_is_a_question(columns):
    with pytest.raises(UserError, match=r"another kind of node.*--edge-from"):
        Graph.from_frames(NODES, pd.DataFrame(columns))


STAFF = np.arange(2, 301)


@pytest.mark.parametrize(
    "columns",
    [
        {"member": STAFF, "coach": STAFF // 7 + 1},
        {"member_id": STAFF - 1, "coach_id": 300 - (301 - STAFF) // 7},
        {"member_id": (STAFF + 150) % 300 + 1, "coach_id": (STAFF // 7 + 151) % 300 + 1},
        {"member_id": np.arange(1, 301), "supervisor_id": SMALL[:300]},
        {"member_id": A, "friend_id": B},
        {"older": np.minimum(A, B), "newer": np.maximum(A, B)},
    ],
)
def test_a_hierarchy_or_an_order_is_one_kind_of_node(columns):
    edges = pd.DataFrame(columns)
    assert np.array_equal(Graph.from_frames(NODES, edges).edges + 1, edges)
