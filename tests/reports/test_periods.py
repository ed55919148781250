from dataclasses import replace

import numpy as np
import pytest
from pages import render

from gcnpipe.data.examples import Examples
from gcnpipe.data.times import Times
from gcnpipe.reports.periods import DAY, by_period, coverage_drift, spans
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.quantity.target import Quantity


@pytest.fixture(scope="module")
def over_time(make_results, calibrated):
    """Results in which each node arrives a day after the one before."""
    base = make_results()

    def make(target, scores, split):
        times = Times(DAY * np.arange(len(scores), dtype=float), True)
        target = calibrated(target, scores, split)
        return replace(base, target=target, predictions=scores, split=split, times=times)

    return make


def drift(results):
    return coverage_drift(results, by_period(results))


@pytest.mark.parametrize("kind", ["hard", "easy", "labels", "numbers"])
def test_steady_data_raises_few_alarms(
    over_time, simulate, simulate_labels, simulate_numbers, kind
):
    target, make = {
        "hard": (Classes(names=[*"abcd"]), lambda **more: simulate(skill=1, **more)),
        "easy": (Classes(names=[*"abcd"]), lambda **more: simulate(skill=3, **more)),
        "labels": (MultiLabel(names=[*"abc"]), simulate_labels),
        "numbers": (Quantity(), simulate_numbers),
    }[kind]
    alarms = [drift(over_time(target, *make(nodes=800, world=n))).remedy for n in range(30)]
    assert sum(map(bool, alarms)) <= 1


def test_a_drift_in_the_last_period_is_named(over_time, simulate):
    scores, split = simulate(skill=1.5)
    split["test"].targets[-250::3] = 0
    found = drift(over_time(Classes(names=[*"abcd"]), scores, split))
    assert found.remedy and "1974-10-17 to 1975-06-23" in found.evidence
    assert "too sure" in found.evidence


def test_intervals_that_have_become_too_wide_are_a_drift(over_time, simulate_numbers):
    scores, split = simulate_numbers()
    split["test"].targets[:] = scores.outputs[0, split["test"].nodes, 0]
    assert "more cautious" in drift(over_time(Quantity(), scores, split)).evidence


def test_periods_hold_every_node_once_and_keep_equal_times_together():
    years = np.repeat([2001, 2002, 2003, np.nan], [10, 300, 90, 5])
    found = list(spans(Times(years, False), np.arange(405), 4))
    assert [(ends, len(rows)) for ends, rows in found] == [
        (["2001"], 10),
        (["2002"], 300),
        (["2003"], 90),
        (["no time"], 5),
    ]
    assert len(list(spans(Times(np.arange(40.0), False), np.arange(40), 4))) == 1


@pytest.mark.parametrize("make", ["make_results", "make_multilabel", "make_regression"])
def test_the_page_shows_periods_only_under_a_split_by_time(request, make):
    results = request.getfixturevalue(make)()
    assert 'id="periods"' not in render(results)
    params = results.params | {"split": {"validation_from": 2001, "test_from": 2003}}
    timed = replace(results, times=Times(np.arange(600.0), False), params=params)
    page, periods = render(timed), by_period(timed)
    assert [period.nodes for period in periods] == [75, 75, 37, 38, 37, 38]
    assert "the test at 2003" in page and "No sign that coverage drifts" in page
    assert all(f"<td>{period.coverage.share:.1%}</td>" in page for period in periods)


def test_a_period_with_one_class_has_no_ranking_score(make_results):
    results = make_results(classes=2, select="average_precision")
    test = results.split["test"]
    split = results.split | {"test": Examples(test.nodes, test.targets * (test.nodes < 440))}
    timed = replace(results, split=split, times=Times(np.arange(600.0), False))
    assert [period.score is None for period in by_period(timed)] == 5 * [False] + [True]
    assert "A dash marks" in render(timed)
