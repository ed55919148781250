import re
from dataclasses import replace

import numpy as np
import pytest
from gcnpipe.evaluation.metrics import in_words

from gcnpipe.data.examples import Examples
from gcnpipe.reports.page import LISTED_NODES, accuracy_by_degree, headline, render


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
    assert f"<b>{ours:.1%}</b> accuracy on 150 test nodes" in header
    assert f"{100 * (ours - theirs):.1f} points above the best baseline, features only" in header
    assert "An ensemble of 3 runs" in header


def test_a_poor_model_is_called_poor(results):
    perfect = {part: {"accuracy": 1.0} for part in ("validation", "test")}
    page = render(replace(results, baselines=results.baselines | {"features_only": perfect}))
    assert "points below" in page
    assert 'class="problem"><h3>The graph does not help' in page


def test_the_interval_belongs_to_the_metric_that_leads(make_results):
    results = make_results(classes=2, select="roc_auc")
    area, ends = results.test["roc_auc"], results.test["roc_auc_interval"]
    assert ends["low"] < area < ends["high"] and ends != results.test["accuracy_interval"]
    page, span = render(results), f"{ends['low']:.1%} to {ends['high']:.1%}"
    assert f"<b>{area:.1%}</b> ROC-AUC" in page and f"95% interval for ROC-AUC: {span}" in page
    assert in_words(results.test).startswith(f"Test ROC-AUC {area:.1%} (95% interval {span})")
    rival = results.baselines["features_only"]["test"]["roc_auc"]
    assert headline(results).startswith(
        f"Test ROC-AUC {area:.1%}, against {rival:.1%} for the best"
    )


def test_it_lists_unlabelled_nodes_to_label_and_training_nodes_to_check(results, page):
    assert len(listed(page, "to-label")) == LISTED_NODES
    assert results.unlabelled[listed(page, "to-label")].all()
    assert {0, 4, 8} <= set(listed(page, "suspects")) <= set(results.split["train"].nodes)


def test_with_every_node_labelled_it_offers_those_outside_the_split(results, page):
    labelled = replace(results, unlabelled=np.zeros_like(results.unlabelled))
    assert np.array_equal(listed(render(labelled), "to-label"), listed(page, "to-label"))

    rest = np.setdiff1d(np.arange(600), np.r_[[results.split[p].nodes for p in ("train", "test")]])
    everyone = replace(
        labelled, split=results.split | {"validation": Examples(rest, rest // 4 % 3)}
    )
    assert "Every node has a label already" in render(everyone)


def test_no_advice_depends_on_test_labels(results, page):
    test = results.split["test"]
    scrambled = results.split | {"test": Examples(test.nodes, (test.targets + 1) % 3)}
    other = render(replace(results, split=scrambled))
    assert section(other, "degrees") != section(page, "degrees")
    for name in ("diagnoses", "embedding", "to-label", "suspects"):
        assert section(other, name) == section(page, name)


def test_a_url_is_shown_without_its_secrets(results):
    source = "https://ann:hunter2@example.org/graph.npz?token=abc123"
    settings = section(render(replace(results, params={"data": {"source": source}})), "settings")
    assert "<dd>https://example.org/graph.npz</dd>" in settings


def test_the_same_results_give_the_same_page(results, page):
    assert render(results) == page


def test_a_large_graph_with_long_names_stays_under_five_megabytes(make_results):
    long = '"' * 300  # the longest to escape
    results = make_results(8000, 600, node_id=long + "{}", class_name=long + "{}")
    assert len(render(results).encode()) < 5_000_000


def test_degrees_fall_into_doubling_bands():
    rows = accuracy_by_degree(np.array([0, 1, 2, 3, 1024, 2047]), np.array([0, 1, 1, 0, 1, 1]) > 0)
    assert [tuple(row.values()) for row in rows] == [
        ("0", 1, 0),
        ("1", 1, 1),
        ("2–3", 2, 0.5),
        ("1,024–2,047", 2, 1),
    ]
