"""A split by time: which columns give it, and that nothing later reaches the model."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from planted import QUICK

from gcnpipe import Graph, NodeClassifier, steps
from gcnpipe.core.errors import UserError
from gcnpipe.features.columns.column import Column
from gcnpipe.features.columns.timestamps import to_times

SIZE, START = 400, pd.Timestamp("2024-01-01")
CUTOFFS = {"validation_from": "2024-08-01", "test_from": "2024-11-01"}


def day(numbers):
    return START + pd.to_timedelta(numbers, "D")


@pytest.fixture(scope="module")
def tables():
    """Members join one a day, in no order in the file. Calls mostly stay within a plan."""
    rng = np.random.default_rng(0)
    joined, gold = rng.permutation(SIZE), rng.random(SIZE) < 0.4
    nodes = pd.DataFrame({"id": [f"m{n}" for n in range(SIZE)], "joined": day(joined)})
    nodes["spend"], nodes["town"] = rng.normal(gold * 1.0), rng.choice([*"abc"], SIZE)
    nodes["plan"] = np.where(gold, "gold", "basic")
    ends = rng.integers(SIZE, size=(4000, 2))
    ends = ends[np.equal(*gold[ends].T) | (rng.random(len(ends)) < 0.4)]
    edges = pd.DataFrame(nodes["id"].to_numpy()[ends], columns=["from", "to"])
    edges["at"] = day(joined[ends].max(1) + rng.integers(60, size=len(ends)))
    return nodes, edges.assign(minutes=rng.exponential(5, len(ends)))


def fit(nodes, edges, time="joined", **settings):
    graph = Graph.from_frames(nodes, edges, label="plan", columns={time: "time"})
    return NodeClassifier(split=CUTOFFS, **QUICK | settings).fit(graph)


def earlier(tables, featureless=False):
    nodes, edges = tables
    seen = edges["at"] < CUTOFFS["test_from"]
    if featureless:
        return nodes["id"].isin([*edges["from"][seen], *edges["to"][seen]]), seen
    return nodes["joined"] < CUTOFFS["test_from"], seen


def learnt(estimator, folder):
    estimator.save(folder)
    names = "model.*", "calibration.json", "blend/*", "context/*", "normalized/*", "prepared/e*"
    return {p.relative_to(folder): p.read_bytes() for name in names for p in folder.glob(name)}


@pytest.mark.filterwarnings("ignore:.*no score")
def test_changing_or_deleting_later_rows_changes_no_byte_of_the_model(tables, tmp_path):
    (nodes, edges), (old, seen) = tables, earlier(tables)
    changed = nodes.assign(
        spend=nodes["spend"].where(old, 1e6),
        town=nodes["town"].where(old, "new town"),
        plan=nodes["plan"].where(old, nodes["plan"][::-1].to_numpy()),
    )
    rewired = edges.assign(
        to=edges["to"].where(seen, "m1"), minutes=edges["minutes"].where(seen, -4)
    )
    first = learnt(fit(nodes, edges), tmp_path / "first")
    assert {"encoders.json", "columns.npz", "edges.npz"} <= {path.name for path in first}
    assert learnt(fit(changed, rewired), tmp_path / "changed") == first
    assert learnt(fit(nodes[old], edges[seen]), tmp_path / "deleted") == first


@pytest.mark.filterwarnings("ignore:.*no score")
@pytest.mark.parametrize("featureless", [False, True])
def test_the_test_score_is_what_predicting_the_later_rows_achieves(tables, featureless, tmp_path):
    (nodes, edges), (old, seen) = tables, earlier(tables, featureless)
    nodes, time = (nodes[["id", "plan"]], "at") if featureless else (nodes, "joined")
    fit(nodes, edges, time).save(tmp_path)
    whole, before = NodeClassifier.load(tmp_path), fit(nodes[old], edges[seen], time)
    new = Graph.from_frames(nodes[~old].drop(columns="plan"), edges[~seen], known=before.ids_)

    names = whole._predictor.trained.surroundings.context.names
    assert not [name for name in names if "position" in name]
    table = whole.predict_table()
    assert table["id"].tolist() == nodes["id"].tolist() == whole.ids_.to_pylist()
    assert ((table["split"] == "test") <= ~old).all()
    np.testing.assert_allclose(before.predict_proba(new), whole.predict_proba()[~old], atol=1e-5)
    tested = (table["split"] == "test")[~old].to_numpy()
    right = before.predict(new) == nodes["plan"][~old]
    assert whole.metrics_["accuracy"] == pytest.approx(right[tested].mean(), abs=1e-5)
    assert whole.metrics_["accuracy"] > 0.65


def test_another_tables_events_are_cut_too_and_its_birthdays_are_not(tables):
    nodes, edges = tables
    calls = pd.DataFrame(
        {"call_id": edges.index + 5000, "member_id": edges["from"], "rang_at": edges["at"]}
    )
    agents = pd.DataFrame({"agent_id": range(9), "born": day(-9000 - np.arange(9))})
    members = nodes.rename(columns={"id": "member_id"}).assign(agent_id=nodes.index % 9)

    def choose(calls):
        frames = {"members": members, "calls": calls, "agents": agents}
        return steps.choose(
            Graph.from_frames(frames, label="plan", columns={"joined": "time"}), **CUTOFFS
        ).prepared

    prepared = choose(calls)
    assert (prepared.trained_sets.of_nodes == 1).sum() == (edges["at"] < CUTOFFS["test_from"]).sum()
    assert prepared.params.columns["agents.born"] == "date"
    with pytest.raises(UserError, match=r"Does 'calls\.closed_at' say when"):
        choose(calls.rename(columns={"rang_at": "closed_at"}))


def test_a_days_edges_are_read_in_the_trained_date_order_and_only_true_repeats_dropped(tables):
    nodes, edges = tables
    edges = edges.assign(at=edges["at"].dt.strftime("%d/%m/%Y"))
    fitted, old = fit(nodes, edges, members=[]), edges[edges["at"] == "03/10/2024"][:1]
    for day_file, affected in (old, 0), (old.assign(minutes=3.0), 2):
        new = Graph.from_frames(None, day_file, known=fitted.ids_)
        assert len(fitted.predict_table(new, nodes="affected")) == affected


def test_a_model_saved_over_one_that_was_split_by_time_keeps_nothing_of_it(tables, tmp_path):
    fit(*tables).save(tmp_path)
    plain = NodeClassifier(**QUICK, members=[]).fit(Graph.from_frames(*tables, label="plan"))
    plain.save(tmp_path)
    pd.testing.assert_frame_equal(
        NodeClassifier.load(tmp_path).predict_table(), plain.predict_table()
    )


def test_an_update_names_the_right_nodes_though_time_has_reordered_them(tables):
    nodes, edges = tables
    fitted = fit(nodes, edges)
    again = Graph.from_frames(nodes[:5].drop(columns="plan"), edges[:50], known=fitted.ids_)
    table = fitted.predict_table(again, nodes="affected")
    assert table["id"][:5].tolist() == nodes["id"][:5].tolist() == [f"m{n}" for n in range(5)]
    assert table["label"].tolist() == nodes.set_index("id")["plan"][table["id"]].tolist()


def test_the_split_is_by_time_unasked_only_if_the_unlabelled_nodes_are_the_later_ones(tables):
    nodes, edges = tables
    for unlabelled, strategy in (
        (nodes["joined"] > day(350), "time"),
        (nodes.index < 50, "fractions"),
    ):
        graph = Graph.from_frames(
            nodes.assign(plan=nodes["plan"].mask(unlabelled)), edges, label="plan"
        )
        choices = steps.choose(graph)
        assert choices.split_params.strategy == strategy
        by_time, params = strategy == "time", choices.prepared.params
        assert (
            params.edge_columns["at"] == params.columns["joined"] == ("time" if by_time else "date")
        )
        assert ("joined" in choices.prepared.encoders.names) != by_time
        assert [len(part) for part in choices.split.values()] == pytest.approx([210, 70, 70], abs=2)


@pytest.mark.parametrize(
    "cells",
    [
        ["1993-01-31", "2004-12-01"],
        ["31/01/1993", "01/12/2004"],
        [930131, 41201],
        [19930131, 20041201],
        [728438400, 1101859200],
        ["728438400000", "1101859200000"],
    ],
)
def test_every_spelling_of_a_day_gives_the_same_time(cells):
    times = to_times(Column("opened", pa.array(cells), None))
    assert [*map(times.written, times.values)] == ["1993-01-31", "2004-12-01"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda n, e: (n, e.assign(ended=e["at"])), "Does 'at' or 'ended' say when"),
        (lambda n, e: (n.assign(joined=n.index), e), "cannot be compared"),
        (lambda n, e: (n.drop(columns="joined"), e), "--time joined: no such column"),
        (lambda n, e: (n.assign(joined=day(n.index + 250)), e), "falls in the train period"),
    ],
)
def test_times_that_cannot_serve_are_refused(tables, change, message):
    with pytest.raises(UserError, match=message):
        fit(*change(*tables))
