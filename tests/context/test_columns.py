"""The context's columns, against dense matrices and plain loops."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.context import plan
from gcnpipe.context.aggregate import aggregate
from gcnpipe.context.params import ALL_EVIDENCE, ContextParams
from gcnpipe.context.relations import Relation, find_relations
from gcnpipe.context.surroundings import Surroundings
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.tasks.classes.target import Classes

SIZE, TARGET = 40, Classes(names=["oak", "elm", "ash"])
_rng = np.random.default_rng(0)
EDGES = EdgeList(
    _rng.integers(SIZE - 2, size=(200, 2), dtype=np.int32),  # with repeats, loops and lone nodes
    _rng.uniform(0.5, 3, 200).astype(np.float32),
    _rng.normal(size=(200, 1)).astype(np.float32),
    ("flow",),
    _rng.integers(2, size=200, dtype=np.int8),
    ("root", "shade"),
)
FEATURES = _rng.normal(size=(SIZE, 2)).astype(np.float32)
KNOWN = Examples(np.arange(0, SIZE, 2), _rng.integers(3, size=SIZE // 2))
EVERY_NODE = np.arange(SIZE)


def fit(edges=EDGES, features=FEATURES, known=KNOWN, evidence=ALL_EVIDENCE):
    names = ["girth", "age", *map(str, range(features.shape[1] - 2))]
    return Surroundings.fit(edges, features, names, TARGET, known, ContextParams(evidence=evidence))


@pytest.fixture(scope="module")
def surroundings():
    return fit()


def dense_links(rows=slice(None)):
    """[N, N] from each edge's start to its end, with the median weight as one."""
    links = np.zeros((SIZE, SIZE))
    np.add.at(links, tuple(EDGES.pairs[rows].T), EDGES.weights[rows] / np.median(EDGES.weights))
    return links * (1 - np.eye(SIZE))


def mean(links, values):
    return links @ values / np.maximum(links.sum(1), 1e-9)


@pytest.mark.parametrize(
    ("statistic", "reference"),
    [
        ("count", lambda weights, values: np.log1p([len(weights)])),
        ("sum", lambda weights, values: np.arcsinh(weights @ values)),
        ("mean", lambda weights, values: weights @ values / weights.sum()),
        ("max", lambda weights, values: values.max(0)),
        ("min", lambda weights, values: values.min(0)),
    ],
)
def test_an_aggregate_follows_its_formula_and_is_zero_without_links(statistic, reference):
    links = dense_links().astype(np.float32)
    found = aggregate(statistic, sp.csr_array(links), FEATURES)
    for row, ours in zip(links, found, strict=True):
        expected = reference(row[row > 0], FEATURES[row > 0]) if row.any() else 0
        np.testing.assert_allclose(ours, expected, atol=1e-5)


def test_columns_hold_what_their_names_say(surroundings):
    context, out, shade = surroundings.context, dense_links(), dense_links(EDGES.types == 1)
    either, (girth, age) = np.maximum(out, out.T), FEATURES.T
    starts, ends = (EDGES.pairs[:, side] == EVERY_NODE[:, None] for side in (0, 1))
    labelled, elms = np.isin(EVERY_NODE, KNOWN.nodes), KNOWN.nodes[KNOWN.targets == 1]
    elm = np.isin(EVERY_NODE, elms)
    expected = {
        "age": age,
        "number of neighbours": np.log1p((either > 0).sum(1)),
        "number of outgoing edges": np.log1p(starts.sum(1)),
        "mean girth of neighbours": mean(either, girth),
        "mean age of incoming neighbours": mean(out.T, age),
        "mean age of outgoing shade neighbours": mean(shade, age),
        "mean age of nodes two hops away": mean(either, mean(either, age)),
        "mean flow of incoming root edges": mean(ends & (EDGES.types == 0), EDGES.columns[:, 0]),
        f"{TARGET.output_names[1]} among outgoing neighbours": (out @ elm + elm.mean() / 2)
        / (out @ labelled + labelled.mean() / 2),
    }
    assert len(set(context.names)) == len(context.relations) == context.columns.shape[1]
    for name, column in expected.items():
        ours = context.columns[:, context.names.index(name)]
        np.testing.assert_allclose(ours, column, atol=1e-5, err_msg=name)


def test_only_the_last_columns_read_labels_and_none_tells_a_node_its_own(surroundings):
    """But for the overall shares, which every node starts from."""
    before, swapped = surroundings.context, KNOWN.targets.copy()
    other = (swapped != swapped[0]).argmax()
    swapped[[0, other]] = swapped[[other, 0]]
    changed = (fit(known=Examples(KNOWN.nodes, swapped)).context.columns != before.columns).any(0)
    assert not changed[: before.label_free].any() and changed[before.label_free :].any()

    far = [n for n, name in enumerate(before.names) if "among nodes" in name or "wider" in name]
    for row, node in enumerate(KNOWN.nodes[:5]):
        flipped = (KNOWN.targets + (np.arange(len(KNOWN)) == row)) % 3
        after = surroundings.knowing(Examples(KNOWN.nodes, flipped), TARGET).columns(node[None])
        assert far and (after[0, far] == before.columns[node, far]).all()


def test_a_cut_link_changes_the_last_hop_as_if_it_had_never_been(surroundings):
    node, other = EDGES.pairs[0]
    kept = EDGES.take((np.sort(EDGES.pairs) != sorted([node, other])).any(1))
    cut = surroundings.knowing(KNOWN, TARGET).columns(node[None], other[None])
    never = replace(surroundings, edges=kept).knowing(KNOWN, TARGET).columns(node[None])
    names = surroundings.context.names
    near = [not any(word in name for word in ("hops", "wider", "degree")) for name in names]
    np.testing.assert_allclose(cut[0, near], never[0, near], atol=1e-5)


def test_new_nodes_get_the_columns_of_a_full_recomputation():
    old = EDGES.pairs.max(1) < 30
    known = KNOWN[KNOWN.nodes < 30]
    before = fit(EDGES.take(old), FEATURES[:30], known)
    new = before.changed(EDGES, EVERY_NODE[30:], FEATURES[30:], np.zeros(10))
    new = new.knowing(known, TARGET).columns(EVERY_NODE[30:])
    whole = replace(before, edges=EDGES, own=FEATURES).knowing(known, TARGET).columns(EVERY_NODE)
    np.testing.assert_allclose(new, whole[30:], atol=1e-5)


def test_a_single_node_gets_the_row_that_it_has_among_all(surroundings):
    rows = [surroundings.knowing(KNOWN, TARGET).columns(node[None]) for node in EVERY_NODE[::7]]
    np.testing.assert_allclose(np.vstack(rows), surroundings.context.columns[::7], atol=1e-6)


def test_a_saved_context_computes_the_same_columns(surroundings, tmp_path):
    surroundings.save(tmp_path)
    loaded = Surroundings.load(tmp_path, EDGES)
    assert loaded.context.names == surroundings.context.names
    again = loaded.knowing(KNOWN, TARGET).columns(EVERY_NODE)
    np.testing.assert_array_equal(again, surroundings.context.columns)


def test_the_unit_of_the_weights_does_not_matter(surroundings):
    small = fit(EDGES._replace(weights=EDGES.weights / 1024)).context.columns
    np.testing.assert_allclose(small, surroundings.context.columns, atol=1e-5)


@pytest.mark.parametrize("evidence", ALL_EVIDENCE)
def test_each_kind_of_evidence_works_alone(evidence):
    alone = fit(evidence=[evidence])
    assert {each.evidence for each in alone.encoder.plan} == {evidence}
    assert np.isfinite(alone.context.columns).all()


@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize("edges", [EDGES, EdgeList(np.empty((0, 2), np.int32))])
def test_wide_features_are_narrowed_even_with_few_nodes_or_no_edge(edges, sparse):
    words = (np.random.default_rng(1).random((SIZE, 500)) < 0.03).astype(np.float32)
    context = fit(edges, sp.csr_array(words) if sparse else words).context
    assert context.own < 100 and context.columns.shape == (SIZE, len(context.names))
    assert np.isfinite(context.columns).all()


def test_edges_that_are_listed_both_ways_or_in_order_have_no_direction():
    for pairs in np.r_[EDGES.pairs, EDGES.pairs[:, ::-1]], np.sort(EDGES.pairs):
        assert find_relations(EdgeList(pairs), SIZE, 0) == [Relation()]


def test_the_plan_for_a_large_graph_is_bounded_and_keeps_the_known_labels():
    def width_of(each):
        return 1 if each.statistic == "count" else 48

    optional = plan.by_worth(find_relations(EDGES, SIZE, 2), narrow=True)
    made = plan.make_plan(plan.ESSENTIAL, optional, width_of, lambda _: 1e8, 3_000_000, 47)
    assert sum(map(width_of, made)) * 3_000_000 <= plan.MOST_CELLS
    assert [(each.message, len(each.path)) for each in made[-2:]] == [("labels", 1), ("labels", 2)]
