from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from gcnpipe import Graph, LinkPredictor, NodeClassifier, UserError
from gcnpipe.pairs import steps, walks
from gcnpipe.pairs.explain import explain_pair
from gcnpipe.prediction.output import write_predictions
from gcnpipe.reports import sections
from gcnpipe.tasks.units import UNITS

QUICK = {"epochs": 2}


@pytest.fixture(scope="module")
def fitted(clubs):
    return LinkPredictor(**QUICK).fit(Graph.from_frames(edges=clubs()))


def pairs_of(frame):
    return set(map(frozenset, frame[["source", "target"]].to_numpy().tolist()))


def model_bytes(predictor, folder):
    predictor.save(folder)
    files = [folder / "model.safetensors", folder / "calibration.json", *folder.glob("blend/*")]
    return [path.read_bytes() for path in sorted(files)]


def test_each_node_gets_ten_links_that_it_lacks(fitted, clubs):
    found = fitted.suggest()
    assert list(found) == ["source", "target", "score", "rank"]
    assert set(found.groupby("source").size()) == {10} and found["source"].dtype == np.int64
    assert not pairs_of(found) & pairs_of(clubs()) and (found["source"] != found["target"]).all()
    assert (found.groupby("source")["score"].diff().dropna() <= 0).all()
    best = found.query("rank == 1")
    assert (best["source"] // 12 == best["target"] // 12).mean() > 0.9
    assert fitted.metrics_["recall_at_10"] > 0.7


def test_a_pair_scores_the_same_from_either_end_and_as_a_suggestion(fitted, clubs):
    found = fitted.suggest(ids=[3, 100], k=5)
    for ends in ["source", "target"], ["target", "source"]:
        scores = fitted.predict(found[ends].to_numpy())
        np.testing.assert_allclose(scores, found["score"], rtol=0.05)
    known, unknown = fitted.predict([tuple(clubs().iloc[0]), (3, 999)])
    assert known == 1 and np.isnan(unknown)
    with pytest.raises(UserError, match="No link can start from 999"):
        fitted.suggest(ids=[999])


def test_scores_are_probabilities_at_the_true_rate(clubs):
    """The truth is the rest of the graph: one link for every ten that are given."""
    expected = found = 0
    for seed in range(3):
        edges = clubs(seed, 500)
        given = edges.sample(frac=10 / 11, random_state=0)
        suggested = LinkPredictor(**QUICK).fit(Graph.from_frames(edges=given)).suggest()
        truth = pairs_of(edges)
        expected += suggested["score"].sum()
        found += sum(set(pair) in truth for pair in suggested[["source", "target"]].to_numpy())
    assert 0.65 < expected / found < 1.35


def test_a_new_node_gets_its_club_with_no_training(fitted):
    edges = pd.DataFrame({"source": [500, 500], "target": [13, 14]})
    new = Graph.from_frames(pd.DataFrame({"id": [500]}), edges, known=fitted.ids_)
    found = fitted.suggest(new).query("source == 500")
    assert set(found["target"][:3] // 12) == {1} and not {13, 14} & set(found["target"])


def test_a_new_node_that_is_only_in_the_edges_is_not_lost(fitted):
    edges = pd.DataFrame({"source": [500, 1, 2], "target": [13, 30, 40]})
    with pytest.raises(UserError, match="edge_only_nodes"), pytest.warns(UserWarning):
        fitted.suggest(Graph.from_frames(None, edges, known=fitted.ids_))
    with pytest.warns(UserWarning, match="only in the edges"):
        new = Graph.from_frames(None, edges, known=fitted.ids_, edge_only_nodes="add")
    assert 500 in set(fitted.suggest(new)["source"])


def test_tables_of_edges_share_the_nodes_whose_ids_they_share(clubs):
    knows = clubs().map("p{}".format)
    mails = knows[::3].set_axis(["sender", "recipient"], axis=1)
    graph = Graph.from_frames(edges={"knows": knows, "mails": mails})
    assert len(graph) == knows.stack().nunique()


def test_it_saves_loads_and_clones(fitted, tmp_path):
    fitted.save(tmp_path)
    loaded = LinkPredictor.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.suggest(), fitted.suggest())
    assert loaded.metrics_ == fitted.metrics_
    assert clone(loaded).get_params() == fitted.get_params()
    with pytest.raises(UserError, match="Use LinkPredictor"):
        NodeClassifier.load(tmp_path)


def test_on_a_random_graph_it_is_at_chance():
    pairs = np.sort(np.random.default_rng(0).integers(600, size=(4000, 2)), 1)
    edges = pd.DataFrame(pairs, columns=["source", "target"])
    split = {"train_fraction": 0.6}
    predictor = LinkPredictor(**QUICK, split=split).fit(Graph.from_frames(edges=edges))
    assert predictor.metrics_["roc_auc"] == pytest.approx(0.5, abs=0.04)


@pytest.mark.parametrize("column", ["part", "day"])
def test_other_test_links_change_no_byte_of_the_model(clubs, tmp_path, column):
    edges, rng = clubs(), np.random.default_rng(0)
    parts = np.digitize(rng.random(len(edges)), [0.7, 0.85])
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(100 * parts + edges.index % 100, "D")
    edges[column] = np.array(["train", "validation", "test"])[parts] if column == "part" else days
    seen = edges[parts < 2]
    others = clubs(1)
    others = others[[set(pair) not in pairs_of(seen) for pair in others.to_numpy()]][:60]
    others = others.assign(**{column: edges[column][parts == 2].iloc[0]})
    split = {"validation_from": "2024-04-10", "test_from": "2024-07-19"} if column == "day" else {}
    nodes, found = pd.DataFrame({"id": range(240)}), []
    for number, table in enumerate([edges, pd.concat([others, seen], ignore_index=True)]):
        predictor = LinkPredictor(**QUICK, split=split).fit(Graph.from_frames(nodes, table))
        found.append((model_bytes(predictor, tmp_path / str(number)), predictor.metrics_))
    assert found[0][0] == found[1][0] and found[0][1] != found[1][1]


def test_users_are_offered_only_items_though_their_ids_overlap():
    rng = np.random.default_rng(0)
    users = rng.integers(150, size=1200)
    edges = pd.DataFrame({"user": users, "item": users % 10 * 20 + rng.integers(20, size=1200)})
    predictor = LinkPredictor(**QUICK).fit(Graph.from_frames(edges=edges))
    found = predictor.suggest(k=3)
    assert set(found["source"]) == set(users)
    assert (found["source"] % 10 == found["target"] // 20).mean() > 0.95
    assert predictor.predict(edges[["item", "user"]][:5]).tolist() == [1] * 5
    with pytest.raises(UserError, match="tables=estimator"):  # item 7 would be read as user 7
        predictor.suggest(Graph.from_frames(edges=edges[:5], known=predictor.ids_))


def test_a_directed_link_is_foreseen_from_its_reverse():
    pairs = np.random.default_rng(0).integers(300, size=(1000, 2))
    edges = pd.DataFrame(np.r_[pairs, pairs[:700, ::-1]], columns=["source", "target"])
    assert LinkPredictor(**QUICK).fit(Graph.from_frames(edges=edges)).metrics_["mrr"] > 0.3


def test_another_relation_is_evidence_for_the_chosen_one():
    pairs = np.random.default_rng(0).integers(300, size=(1500, 2))
    viewed = pd.DataFrame(pairs, columns=["source", "target"]).assign(kind="viewed")
    edges = pd.concat([viewed, viewed[:700].assign(kind="bought")], ignore_index=True)
    predictor = LinkPredictor(**QUICK).fit(Graph.from_frames(edges=edges, relation="bought"))
    assert predictor.metrics_["recall_at_10"] > 0.9
    best = pairs_of(predictor.suggest(k=1))
    assert len(best & pairs_of(viewed[700:])) > 0.9 * len(best)


def test_features_suggest_links_for_a_node_with_none(clubs):
    nodes = pd.DataFrame({"id": range(240), "club": [f"club {n // 12}" for n in range(240)]})
    predictor = LinkPredictor(**QUICK).fit(Graph.from_frames(nodes, clubs(count=300)))
    new = Graph.from_frames(pd.DataFrame({"id": [500], "club": ["club 7"]}), known=predictor.ids_)
    assert set(predictor.suggest(new, k=5)["target"] // 12) == {7}


def test_pruned_walks_give_the_exact_columns_when_nothing_is_too_faint(fitted, monkeypatch):
    ranker = fitted._fitted.trained
    pairs = np.random.default_rng(0).integers(ranker.graph.size, size=(300, 2))
    exact = ranker.columns(pairs)
    monkeypatch.setattr(walks, "EXACT_WORK", 0)
    monkeypatch.setattr(walks, "PRUNED_WORK", 1e30)
    pruned = type(ranker)(
        ranker.model,
        ranker.graph.with_edges(ranker.graph.edges),
        ranker.normalize,
        ranker.trained_nodes,
    )
    np.testing.assert_allclose(pruned.columns(pairs), exact, rtol=1e-4, atol=1e-12)
    assert not pruned.graph.walks.is_exact
    assert steps.advance(pruned, fitted._split["test"]).outputs[0, :, :2].min() == 1


def test_the_columns_follow_their_formulas(fitted):
    ranker = fitted._fitted.trained
    links = ranker.graph.neighbours.toarray().astype(float)
    pairs = np.argwhere((links @ links > 0) & (links == 0) & ~np.eye(len(links), dtype=bool))[::9]
    scale = (links.sum(1) + 1) ** -0.5
    normalised = scale[:, None] * (links + np.eye(len(links))) * scale
    triangles = np.diag(links @ links @ links) / 2 / links.sum(1) ** 2
    found = dict(zip(ranker.describer.names, ranker.columns(pairs).T, strict=True))
    for name, matrix in {
        "common neighbours": links @ links,
        "nearness in 6 steps": np.linalg.matrix_power(normalised, 6),
        "resource allocation in 2 steps": links * scale**2 @ links,
        "higher clustering": np.maximum.outer(triangles, triangles),
    }.items():
        np.testing.assert_allclose(found[name], matrix[*pairs.T], rtol=1e-4)


def test_an_explanation_reports_what_cutting_a_path_does(fitted):
    suggester = fitted._fitted
    source, target = next(suggester.latest.suggest(np.array([5]), 1)).pairs[0]
    found = explain_pair(suggester.latest, suggester.links, source, target)
    assert found.value == pytest.approx(fitted.suggest(ids=[5], k=1)["score"][0], rel=1e-4)
    assert found.neighbours[0].without < found.value > found.features[0].without


def test_what_does_not_suit_links_is_refused(fitted, clubs):
    with pytest.raises(UserError, match=r"as in \[\(source, target\)\]"):
        fitted.predict((3, 4))
    with pytest.raises(UserError, match="Take it out of blend"):
        LinkPredictor(members=["gnn_on_context"]).fit(Graph.from_frames(edges=clubs()))


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_nearly_complete_graph_gets_the_few_links_that_it_lacks():
    pairs = np.argwhere(np.tri(9, k=-1))
    edges = pd.DataFrame(pairs[:-3], columns=["source", "target"])
    found = LinkPredictor(**QUICK).fit(Graph.from_frames(edges=edges)).suggest()
    assert pairs_of(found) == set(map(frozenset, pairs[-3:].tolist()))


def test_suggestions_can_be_read_back_from_their_csv_file(clubs, tmp_path):
    predictor = LinkPredictor(**QUICK).fit(Graph.from_frames(edges="@" + clubs().astype(str)))
    write_predictions(tmp_path / "out.csv", predictor._fitted.suggestions(np.arange(3)))
    written = pd.read_csv(tmp_path / "out.csv")
    assert written["source"][0] == "'@0"
    np.testing.assert_allclose(predictor.predict(written), written["score"], rtol=1e-4)


def test_the_report_counts_no_hidden_link_among_a_nodes_neighbours(fitted):
    split, stored = fitted._split, fitted._fitted
    answers = stored.target.answer(fitted._predictions, split["test"].nodes)
    results = SimpleNamespace(**vars(stored), split=split, test_answers=answers, unit=UNITS["pair"])
    counts = np.bincount(split["train"].targets.ravel(), minlength=240)
    bands = sections.degree_bands(counts[split["test"].targets[:, 0]])
    found = {row["band"]: row["nodes"] for row in sections.degrees(results)["rows"]}
    assert found == {band: len(rows) for band, rows in bands.items()}
