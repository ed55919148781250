import networkx as nx
import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.pairs import baselines, steps
from gcnpipe.pairs.samples import rehearsals
from gcnpipe.tasks.links.reading import read_links


def as_set(pairs):
    return set(map(frozenset, pairs.tolist()))


@pytest.fixture(scope="module")
def choices(clubs):
    """Every link is listed three times, once of them backwards."""
    edges = clubs()
    backwards = edges.set_axis(["target", "source"], axis=1)
    return steps.choose(
        Graph.from_frames(edges=pd.concat([edges, backwards, edges], ignore_index=True))
    )


def test_no_repeat_or_reverse_of_a_hidden_link_stays(choices):
    train, validation, test = (as_set(part.targets[:, :2]) for part in choices.split.values())
    assert as_set(choices.prepared.edges.without(choices.hidden_edges).pairs) == train
    assert not train & (validation | test) and not validation & test
    for edges, links, *_ in rehearsals(steps.context(choices).graph):
        assert as_set(edges.pairs) == train - as_set(links) != train


def test_non_links_are_no_known_links_and_in_one_part(choices):
    train, validation, test = (part.targets for part in choices.split.values())
    known = as_set(np.r_[train, validation[:, :2]])
    assert not as_set(validation[:, 2:]) & known
    assert not as_set(test[:, 2:]) & (known | as_set(test[:, :2]) | as_set(validation[:, 2:]))


def test_the_order_of_the_rows_does_not_move_the_split(clubs):
    splits = [steps.choose(Graph.from_frames(edges=e)).split for e in (clubs(), clubs()[::-1])]
    np.testing.assert_array_equal(*(split["test"].targets for split in splits))


def test_over_time_no_later_edge_is_seen(clubs):
    edges = pd.concat([clubs(), clubs(1)], ignore_index=True)
    edges["sent"] = 1_700_000_000 + 3600 * edges.index
    choices = steps.choose(Graph.from_frames(edges=edges))
    params, seen = choices.split_params, choices.prepared.edges.without(choices.hidden_edges)
    assert seen.times.max() < pd.Timestamp(params.validation_from).timestamp()
    assert not as_set(choices.split["test"].targets[:, :2]) & as_set(choices.prepared.edges.pairs)
    for known, links, *_ in rehearsals(steps.context(choices).graph):
        later = seen.take(np.flatnonzero(seen.times > known.times.max()))
        assert as_set(links) <= as_set(later.pairs) - as_set(known.pairs)


def test_a_baseline_ranks_a_link_among_those_that_the_node_lacks(choices):
    graph = steps.context(choices).graph
    links = graph.neighbours.toarray()
    shared = np.where(links + np.eye(len(links)) > 0, -1, links @ links)
    part = choices.split["validation"]
    ranks = baselines.judge(baselines.common_neighbours, graph, part).outputs[0, :, 0]
    rows, own = shared[part.targets[:, 0]], shared[*part.targets[:, :2].T][:, None]
    assert ((rows > own).sum(1) < ranks).all() and (ranks <= (rows >= own).sum(1)).all()


RNG = np.random.default_rng(0)
ONE, OTHER = RNG.integers(200, size=(2, 600))


@pytest.mark.parametrize(
    ("header", "ends", "two_sided"),
    [
        ("source,target", (ONE, OTHER), False),
        ("user_id,friend_id", (ONE, OTHER), False),
        ("a,b", (ONE, OTHER), False),
        ("payer,payee", (ONE, OTHER), False),
        ("", (ONE, OTHER), False),
        ("user,item", (ONE, OTHER), True),
        ("userId,movieId", (ONE, OTHER), True),
        ("source,target", (ONE, OTHER + 1000), True),
        ("", (ONE // 10, OTHER), True),
    ],
)
def test_it_tells_one_kind_of_node_from_two(tmp_path, header, ends, two_sided):
    np.savetxt(tmp_path / "e.csv", np.column_stack(ends), "%d", ",", header=header, comments="")
    graph = read_graph({"edges": tmp_path / "e.csv"}, PrepareParams())
    labelled = read_links(graph)
    assert labelled.target.relation.is_two_sided == two_sided and len(graph.edges) == 600
    again = read_graph({"edges": tmp_path / "e.csv"}, labelled.params.replace(shape={}))
    np.testing.assert_array_equal(again.edges, graph.edges)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"relation": "bougth"}, "cannot be 'bougth'"),
        ({"task": "links", "label": "kind"}, "Links need no label"),
    ],
)
def test_a_wrong_option_is_named(clubs, options, message):
    with pytest.raises(UserError, match=message):
        steps.choose(Graph.from_frames(edges=clubs().assign(kind="bought"), **options))


def test_too_few_links_are_refused(clubs):
    with pytest.raises(UserError, match="too few"):
        steps.choose(Graph.from_frames(edges=clubs()[:8]))


def test_over_time_a_later_row_of_another_table_lends_no_edge():
    """Each review is written as its order is placed, so the order's keys would give it away."""
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(range(600), "h")
    keys = pd.DataFrame({"user_id": ONE % 50, "item_id": OTHER % 60})
    orders = keys.assign(order_id=[f"o{n}" for n in range(600)], placed=days)
    choices = steps.choose(
        Graph.from_frames(
            {"orders": orders},
            {"reviews": keys.assign(written=days)},
            relation="reviews",
            columns={"placed": "time", "reviews.written": "time"},
        )
    )
    graph = steps.context(choices).graph
    for edges in graph.edges, *(each.edges for each in rehearsals(graph)):
        assert len(set(np.bincount(edges.types))) == 1 and len(edges.type_names) == 3
    assert not np.isnan(choices.prepared.later.edges.times).any()


def test_a_networkx_graph_needs_no_label_for_links():
    graph = Graph.from_networkx(nx.karate_club_graph(), task="links")
    assert sum(map(len, steps.choose(graph).split.values())) == 78


def test_a_column_of_a_few_kinds_is_not_taken_for_an_end():
    edges = pd.DataFrame({"user": ONE, "item": OTHER, "event": ["bought", "seen"] * 300})
    relation = read_links(Graph.from_frames(edges=edges, relation="bought")).target.relation
    assert relation.is_two_sided and relation.marked
