import json

import numpy as np
import pytest
from sklearn import metrics

from gcnpipe.core.errors import UserError
from gcnpipe.tasks.multilabel.calibration import Calibration, sigmoid
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.scores import full_scores
from gcnpipe.tasks.task import load_target, save_target

pytestmark = pytest.mark.filterwarnings("error")

TAGS = MultiLabel(names=["jazz", "folk", "ska"])
RATES = np.array([0.4, 0.2, 0.05])


def test_metrics_agree_with_scikit_learn(simulate_labels, calibrated):
    scores, split = simulate_labels(noise=1, runs=2)
    target, test = calibrated(TAGS, scores, split), split["test"]
    answers, found = target.answer(scores, test.nodes), full_scores(target, scores, test)
    expected = {
        "average_precision": metrics.average_precision_score(test.targets, answers.values),
        "micro_f1": metrics.f1_score(test.targets, answers.predicted, average="micro"),
        "macro_f1": metrics.f1_score(test.targets, answers.predicted, average="macro"),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    keys = "precision", "recall", "f1", "support"
    np.testing.assert_allclose(
        [[found["per_class"][name][key] for name in TAGS.names] for key in keys],
        metrics.precision_recall_fscore_support(test.targets, answers.predicted, average=None),
        atol=1e-6,
    )


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("scale", [0.3, 1, 3])
def test_a_model_gets_its_true_probabilities_back(simulate_labels, calibrated, scale, balanced):
    scores, split = simulate_labels(12_000, skill=1.5)
    exact = scores.mean(sigmoid)
    scores.outputs[:] = scale * scores.outputs + balanced * np.log((1 - RATES) / RATES)
    target = calibrated(TAGS, scores, split, balanced=balanced)
    assert abs(target.answer(scores).values - exact).mean(0).max() < 0.015
    found = full_scores(target, scores, split["test"])
    assert found["calibration_error"] < 0.08 and found["coverage"] > 0.88


def test_class_weights_are_undone_even_from_few_nodes(simulate_labels, calibrated):
    scores, split = simulate_labels(8000)
    split["validation"] = split["validation"][:30]
    plain = calibrated(TAGS, scores, split).answer(scores).values
    scores.outputs[:] += np.log((1 - RATES) / RATES)
    weighted = calibrated(TAGS, scores, split, balanced=True).answer(scores).values
    assert abs(weighted - plain).mean() < 0.005


def test_sets_keep_their_coverage_with_many_rare_labels(simulate_labels, calibrated):
    target, covered = MultiLabel(names=list(map(str, range(40)))), []
    for world in range(10):
        scores, split = simulate_labels(1200, rates=[0.04] * 40, skill=1, world=world)
        split["validation"] = split["validation"][:100]
        found = full_scores(calibrated(target, scores, split), scores, split["test"])
        covered.append(found["coverage"])
    assert np.mean(covered) > 0.87


def test_labels_that_cannot_be_told_are_not_handed_out(simulate_labels, calibrated):
    scores, split = simulate_labels(rates=[0.4, 0.3, 0.03])
    scores.outputs[..., 2] = np.log(0.03 / 0.97)
    assert not calibrated(TAGS, scores, split).answer(scores).predicted[:, 2].any()


def test_an_epochs_f1_is_near_the_finished_models(simulate_labels, calibrated):
    scores, split = simulate_labels(8000, rates=[0.03] * 3, skill=1)
    part, target = split["validation"], calibrated(TAGS, scores, split, select="macro_f1")
    finished = target.measure("macro_f1", part.targets, target.answer(scores, part.nodes))
    during = TAGS.measure_outputs("macro_f1", part.targets, scores.outputs[0, part.nodes])
    assert finished > 0.1 and during == pytest.approx(finished, abs=0.03)


def test_for_macro_f1_thresholds_come_near_each_labels_best(simulate_labels, calibrated):
    scores, split = simulate_labels(8000, skill=1.2)
    target, test = calibrated(TAGS, scores, split, select="macro_f1"), split["test"]
    found = full_scores(target, scores, test)["per_class"]
    for label, name in enumerate(TAGS.names):
        ranking = test.targets[:, label], scores.outputs[0, test.nodes, label]
        precision, recall, _ = metrics.precision_recall_curve(*ranking)
        assert (
            found[name]["f1"] > (2 * precision * recall / (precision + recall + 1e-9)).max() - 0.03
        )


def test_given_thresholds_decide(simulate_labels, calibrated):
    scores, split = simulate_labels()
    answers = calibrated(TAGS, scores, split, threshold=0.7).answer(scores)
    np.testing.assert_array_equal(answers.predicted, answers.values >= 0.7)
    chosen, named = (
        calibrated(TAGS, scores, split, threshold=given).calibration.thresholds
        for given in (None, {"folk": 0.9})
    )
    assert named == [chosen[0], 0.9, chosen[2]]
    with pytest.raises(UserError, match=r"calibrate\.threshold.*Did you mean 'folk'"):
        calibrated(TAGS, scores, split, threshold={"fork": 0.9})


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("absent", [2, slice(None)], ids=["one label", "all"])
@pytest.mark.parametrize("name", ["train", "validation", "test"])
def test_a_label_may_be_absent_from_a_part(simulate_labels, calibrated, name, absent, balanced):
    scores, split = simulate_labels(400)
    split[name].targets[:, absent] = False
    target, test = calibrated(TAGS, scores, split, balanced=balanced), split["test"]
    found = full_scores(target, scores, test)
    json.dumps(found, allow_nan=False)
    if (present := test.targets.any(0)).any():
        ranking = test.targets[:, present], scores.outputs[0, test.nodes][:, present]
        expected = metrics.average_precision_score(*ranking)
        assert found["average_precision"] == pytest.approx(expected, abs=1e-5)
    if name == "validation":  # its tiny threshold must not give the label to all
        assert target.answer(scores).predicted[:, 2].mean() < 0.1


def test_the_columns_list_the_likeliest_label_first(tmp_path):
    calibration = Calibration([1.0] * 3, [0.0] * 3, [0.5] * 3, set_threshold=0.15, coverage=0.9)
    save_target(tmp_path / "target.json", MultiLabel(names=TAGS.names, calibration=calibration))
    target = load_target(tmp_path / "target.json")
    leading, trailing = target.columns(target.decide(np.array([[0.6, 0.2, 0.8], [0.1, 0.2, 0.0]])))
    assert leading["predicted"].to_pylist() == ["ska|jazz", ""]
    assert leading["set"].to_pylist() == ["ska|jazz|folk", "folk"]
    assert leading["confidence"].tolist() == pytest.approx([0.7, 0.9 * 0.8])
    assert list(trailing) == ["p_jazz", "p_folk", "p_ska"]
