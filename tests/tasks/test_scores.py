import csv
import io
import json

import numpy as np
import pytest
from scipy.stats import binomtest

from gcnpipe.reports.confusion_table import confusion_csv
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.intervals import wilson_interval
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.scores import full_scores
from gcnpipe.tasks.target import Answers


@pytest.fixture
def judge(calibrated):
    def scores_and_counts(scores, split):
        target, test = calibrated(Classes(names=list("abcd")), scores, split), split["test"]
        counts, _ = target.confusion(test.targets, target.answer(scores, test.nodes))
        return full_scores(target, scores, test), counts

    return scores_and_counts


def test_the_ensemble_leads_and_single_runs_stand_apart(simulate, judge):
    scores, split = simulate(noise=2, runs=4)
    metrics, counts = judge(scores, split)
    test = split["test"]
    singles = (scores.outputs[:, test.nodes].argmax(2) == test.targets).mean(1)
    assert metrics["accuracy"] == pytest.approx(np.trace(counts) / len(test))
    assert metrics["runs"]["accuracy"]["mean"] == pytest.approx(singles.mean())
    assert metrics["runs"]["accuracy"]["std"] == pytest.approx(singles.std(ddof=1), abs=1e-6)
    assert metrics["accuracy"] > singles.max()
    assert metrics["per_class"]["b"]["support"] == np.count_nonzero(test.targets == 1)
    assert "runs" not in judge(*simulate())[0]


def test_confidence_is_judged_after_calibration(simulate, judge):
    scores, split = simulate(nodes=20_000)
    scores.outputs[:] *= 5
    metrics, _ = judge(scores, split)
    assert metrics["calibration_error"] < 0.03
    assert metrics["coverage"] == pytest.approx(0.9, abs=0.015)
    assert 1 < metrics["mean_set_size"] < 1.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("scale", [0, 1, 1e6])
@pytest.mark.parametrize("nodes", [4, 12])
def test_no_value_is_nan_on_tiny_parts_or_extreme_scores(simulate, judge, nodes, scale):
    scores, split = simulate(nodes=nodes, runs=2)
    scores.outputs[:] *= scale
    assert "NaN" not in json.dumps(judge(scores, split)[0])


@pytest.mark.parametrize(("right", "trials"), [(0, 5), (1, 1), (7, 9), (830, 1000)])
def test_the_interval_agrees_with_scipy(right, trials):
    expected = binomtest(right, trials).proportion_ci(method="wilson")._asdict()
    assert wilson_interval(right / trials, trials) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("metric", ["balanced_accuracy", "roc_auc", "average_precision"])
@pytest.mark.parametrize("rare", [12, 300])
def test_an_interval_holds_its_metric_however_rare_the_class(metric, rare):
    labels, random = (np.arange(600) < rare).astype(int), np.random.default_rng(0)
    draws = random.normal(1.5 * labels, size=(400, 600))
    target = Classes(names=["common", "rare"], positive=1)
    answers = [Answers(np.c_[-x, x], np.c_[-x, x], (x > 0.75).astype(int)) for x in draws]
    values = [target.measure(metric, labels, each) for each in answers]
    ends = [target.interval(metric, labels, each) for each in answers]
    assert np.mean([e["low"] <= np.mean(values) <= e["high"] for e in ends]) >= 0.93
    assert np.mean([e["high"] - e["low"] for e in ends]) < 1.5 * 3.92 * np.std(values)


def test_calibration_error_sees_a_class_that_is_never_the_likeliest():
    labels = np.repeat([0, 1], [6, 4])
    assert Reliability.of(labels, np.tile([0.6, 0.4, 0], (10, 1))).error == pytest.approx(0)
    assert Reliability.of(labels, np.tile([0.6, 0.1, 0.3], (10, 1))).error == pytest.approx(0.3)


def test_the_confusion_table_holds_counts_and_names_that_stay_text():
    table = confusion_csv(np.array([[2_000_000, 0], [3, 4]]), ["=1+1", 'a,"b"\nc'])
    assert list(csv.reader(io.StringIO(table))) == [
        ["actual", "predicted", "nodes"],
        ["'=1+1", "'=1+1", "2000000"],
        ['a,"b"\nc', "'=1+1", "3"],
        ['a,"b"\nc', 'a,"b"\nc', "4"],
    ]


def test_both_axes_of_the_confusion_table_hold_the_same_classes():
    counts = np.array([[0, 9, 1, 0], [0, 5, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])
    rows = confusion_csv(counts, ["missed", "found", "untested", "absent"]).splitlines()[1:]
    actual, predicted, nodes = zip(*(row.replace('"', "").split(",") for row in rows), strict=True)
    assert set(actual) == set(predicted) == {"missed", "found", "untested"}
    assert sum(map(int, nodes)) == 15


def test_a_class_name_cannot_end_the_script_of_dvcs_page():
    table = confusion_csv(np.eye(3, dtype=int), ["</script>", "<!--<script>", "<=50K"])
    assert "</" not in table and "<!" not in table and '"<=50K"' in table
