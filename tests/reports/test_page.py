import re
from dataclasses import replace

import numpy as np
import pytest
from pages import render

from gcnpipe.data.examples import Examples
from gcnpipe.reports.listings import LISTED
from gcnpipe.reports.sections import degree_bands
from gcnpipe.reports.standing import headline
from gcnpipe.tasks.scores import in_words


@pytest.fixture(scope="module")
def results(make_results):
    return make_results(runs=3)


@pytest.fixture(scope="module")
def page(results):
    return render(results)


def section(page, name):
    return re.search(f'<section id="{name}">.*?</section>', page, re.DOTALL)[0]


def listed(page, name):
    return np.array(re.findall(r"<code>node (\d+)</code>", section(page, name)), int)


def test_it_leads_with_the_result_against_the_best_baseline(results, page):
    ours, theirs = results.test["accuracy"], results.baselines["features_only"]["test"]["accuracy"]
    header = " ".join(re.search("<header>.*</header>", page, re.DOTALL)[0].split())
    assert f"<h1>Names the right class for {round(150 * ours)} of 150 test nodes.</h1>" in header
    assert f"<b>{ours:.1%}</b> accuracy: the share of answers that are right" in header
    assert f"{100 * (ours - theirs):.1f} points above the best baseline, features only" in header
    assert "An ensemble of 3 runs" in section(page, "scores")


def test_with_two_classes_it_counts_the_catches_and_warns_of_the_misses(make_results):
    results = make_results(classes=2)
    test, target = results.split["test"], results.target
    truth, called = (x == target.positive for x in (test.targets, results.test_answers.predicted))
    counts = (truth & called).sum(), truth.sum(), (called & ~truth).sum()
    page = render(results)
    assert re.search("<h1>Finds {} of {} “.*, with {} false alarms".format(*counts), page)
    assert "A weak result" not in page and "✓" not in page
    page = render(replace(results, target=target.with_threshold(target.positive, 0.99)))
    assert "It misses" in section(page, "diagnoses")


def test_a_poor_model_is_called_poor(results):
    perfect = {part: {"accuracy": 1.0} for part in ("validation", "test")}
    page = render(replace(results, baselines=results.baselines | {"features_only": perfect}))
    assert "points below" in page
    assert 'class="problem"><h3>The graph does not help' in page


def test_a_plain_gnn_has_no_word_of_members(page):
    assert not re.search(
        "GNN|blend|member", re.sub("data:text/csv[^ ]*", "", page.partition("<body>")[2])
    )
    assert 'id="reliance"' not in page


def cells(html):
    rows = re.findall("<tr><td>.*?</tr>", html)
    return [re.findall("<td>(?:<bdi>)?([^<]+)", row) for row in rows]


def test_a_blend_shows_its_weights_as_shares_and_what_mattered(results, as_blend):
    page = render(as_blend(results, "<b>mass</b> of “a”"))
    assert cells(section(page, "blend")) == [
        ["Boosted trees", "81.0%", "75.0%"],
        ["GNN", "61.0%", "25.0%"],
        ["Linear model", "71.0%", "left out"],
    ]
    ranked = [["&lt;b&gt;mass&lt;/b&gt; of “a”", "70.0%"], ["width", "30.0%"]]
    assert cells(section(page, "reliance")) == 2 * ranked
    for name in ("curves", "embedding"):
        assert "GNN" in section(page, name)


@pytest.mark.parametrize(("weight", "blamed"), [(0.0, False), (0.3, False), (1.1, True)])
def test_a_gnn_on_the_plateau_is_a_fault_only_if_it_leads(results, as_blend, weight, blamed):
    page = render(replace(as_blend(results, gnn=weight, linear=0.9), train={"best_epoch": 1}))
    assert ("GNN&#39;s training stopped on the plateau" in page) == blamed
    assert ("the blend leaves it out" in section(page, "curves")) == (weight == 0)


def test_the_interval_belongs_to_the_metric_that_leads(make_results):
    results = make_results(classes=2, select="roc_auc")
    area, ends = results.test["roc_auc"], results.test["roc_auc_interval"]
    assert ends["low"] < area < ends["high"] and ends != results.test["accuracy_interval"]
    page, span = render(results), f"{ends['low']:.1%} to {ends['high']:.1%}"
    assert f"<b>{area:.1%}</b> ROC-AUC" in page and span.replace(" to ", " and ") in page
    assert in_words(results.target, results.test, "nodes").startswith(
        f"Test ROC-AUC {area:.1%} (95% interval {span})"
    )
    rival = results.baselines["features_only"]["test"]["roc_auc"]
    assert headline(results).startswith(
        f"Test ROC-AUC {area:.1%}, against {rival:.1%} for the best"
    )


def test_it_shows_the_queue_and_a_threshold_that_falls_short(make_results, calibrated):
    page = render(results := make_results(classes=2))
    shares = [f"{results.test[f'{key}_at_20']:.1%}" for key in ("precision", "recall")]
    assert cells(section(page, "queue"))[1] == ["the first 20", shares[0], shares[1]]
    target = calibrated(results.target, results.predictions, results.split, recall=0.999)
    assert "falls short</h3><p>calibrate.recall of 0.999" in render(replace(results, target=target))
    assert "falls short" not in page


def test_it_lists_unlabelled_nodes_to_label_and_training_nodes_to_check(results, page):
    assert 0 < len(listed(page, "to-label")) <= LISTED
    assert not np.isin(listed(page, "to-label"), results.labelled).any()
    assert {0, 4, 8, 12, 16} & set(listed(page, "suspects")[:3])
    assert set(listed(page, "suspects")) <= set(results.split["train"].nodes)


def test_with_every_node_labelled_it_offers_those_outside_the_split(results, page):
    labelled = replace(results, labelled=np.arange(600))
    assert np.array_equal(listed(render(labelled), "to-label"), listed(page, "to-label"))

    rest = np.setdiff1d(np.arange(600), np.r_[[results.split[p].nodes for p in ("train", "test")]])
    everyone = replace(
        labelled, split=results.split | {"validation": Examples(rest, rest // 4 % 3)}
    )
    assert "None: the model is sure" in render(everyone)


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        ("make_results", ["to-label", "suspects"]),
        ("make_multilabel", ["to-label"]),
        ("make_regression", ["misses"]),
    ],
)
def test_no_advice_depends_on_test_labels(request, make, advice):
    results = request.getfixturevalue(make)()
    test = results.split["test"]
    scrambled = results.split | {"test": Examples(test.nodes, np.roll(test.targets, 1, axis=0))}
    page, other = render(results), render(replace(results, split=scrambled))
    assert section(other, "degrees") != section(page, "degrees")
    for name in ("checks", "embedding", *advice):
        assert section(other, name) == section(page, name)


def test_several_labels_are_listed_with_their_thresholds(make_multilabel):
    results = make_multilabel()
    page = render(results)
    assert f"<b>{results.test['average_precision']:.1%}</b> average precision" in page
    for threshold in results.target.calibration.thresholds:
        assert f"<td>{threshold:.1%}</td>" in section(page, "classes")
    assert "Label frequency" in page and 'id="suspects"' not in page
    assert "Classes stay apart" not in page


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_an_error_leads_in_its_own_unit_and_lower_is_better(make_regression, unit):
    results = make_regression(shape=lambda z: unit * z)
    page, ends = render(results), results.test["rmse_interval"]
    shown = re.search(r"<b>(\S+)</b> RMSE.*?between (\S+) and (\S+)\.\n", page, re.DOTALL).groups()
    expected = results.test["rmse"], ends["low"], ends["high"]
    assert list(map(float, shown)) == pytest.approx(expected, rel=1e-3, abs=0)
    assert "below the best baseline, features only. Lower is better." in " ".join(page.split())
    assert headline(results).endswith("the best baseline, features only. Lower is better.")
    assert "The graph helps" in page and listed(page, "misses")[0] == 8
    assert max(map(float, re.findall(r'style="width: (\S+)%', page))) == 100
    assert not re.search('id="(classes|reliability|to-label|suspects)"', page)


def test_a_negative_r2_is_shown_as_it_is_with_an_empty_bar(make_regression):
    results = make_regression(select="r2", noise=2)
    page = render(results)
    assert results.test["r2"] < -1 and f"<b>{results.test['r2']:.3f}</b> R²" in page
    assert "width: -" not in page


def test_a_listed_number_comes_with_its_interval(make_regression):
    results = make_regression()
    assert "<th>interval</th>" in section(render(results), "predictions")
    for card in results.cards.rows:
        lower, upper = card.score.split(" to ")
        assert float(lower) < float(card.predicted) < float(upper)


def test_too_few_validation_nodes_give_no_intervals(make_regression):
    page = render(make_regression(size=20))
    assert "too few validation nodes" in section(page, "coverage")
    assert not re.search(r">-?(inf|nan)<", page)


def test_a_url_is_shown_without_its_secrets(results):
    source = "https://ann:hunter2@example.org/graph.npz?token=abc123"
    settings = section(render(replace(results, params={"data": {"source": source}})), "settings")
    assert "<dd>https://example.org/graph.npz</dd>" in settings


def test_no_path_of_the_machine_is_shown(results):
    files = {"nodes": "../../home/ann/nodes.csv", "edges": r"C:\Users\ann\edges.csv"}
    params = {"data": {"files": files}, "prepare": {"text_model": "/home/ann/mini@abc"}}
    page = render(replace(results, params=params))
    assert "from nodes.csv, edges.csv" in page and not re.search(r"ann[/\\]", page)


def test_the_same_results_give_the_same_page(results, page):
    assert render(results) == page


def test_a_large_graph_with_long_names_stays_under_five_megabytes(make_results):
    long = '"' * 300  # the longest to escape
    results = make_results(8000, 600, node_id=long + "{}", class_name=long + "{}")
    page = render(results)
    assert len(page.encode()) < 5_000_000 and "This page holds the first" in page


def test_degrees_fall_into_doubling_bands():
    bands = degree_bands(np.array([0, 1, 2, 3, 1024, 2047]))
    rows = [(band, members.tolist()) for band, members in bands.items()]
    assert rows == [("0", [0]), ("1", [1]), ("2–3", [2, 3]), ("1,024–2,047", [4, 5])]
