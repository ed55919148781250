import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.classes.calibration import Calibration, softmax
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.formulas import average_precision, roc_auc
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Answers
from gcnpipe.tasks.task import load_target, save_target

NAMES = ["usual", "odd", "odder", "oddest"]


def fit(scores, validation, coverage=0.9):
    classes = scores.outputs.shape[2]
    goal = Goal(list(map(str, range(classes))), "accuracy", None, np.ones(classes))
    return Calibration.fit(scores, validation, CalibrateParams(coverage), goal)


def fit_for(scores, split, threshold=None, select="accuracy", class_weights="none"):
    """The calibrated target."""
    seen = split["train"], split["validation"]
    target = Classes(names=NAMES[: scores.outputs.shape[2]]).fit(*seen)
    objective = Objective(select, class_weights == "balanced")
    return target.calibrate(
        scores, *seen, objective, CalibrateParams().replace(threshold=threshold)
    )


def judge(calibration, scores, test):
    """Calibration error and coverage."""
    calibrated = calibration.apply(scores.mean(softmax, test.nodes))
    held = calibration.sets(calibrated)[np.arange(len(test)), test.targets]
    return Reliability.of(test.targets, calibrated).error, held.mean()


@pytest.mark.parametrize("scale", [0.1, 1, 6])
def test_a_timid_or_brash_model_gets_its_true_probabilities_back(simulate, scale):
    scores, split = simulate(nodes=12_000)
    exact = scores.mean(softmax)
    scores.outputs[:] *= scale
    calibrated = fit(scores, split["validation"]).apply(scores.mean(softmax))
    assert abs(calibrated - exact).mean() < 0.01


def test_wrong_labels_become_doubt(simulate):
    scores, split = simulate(nodes=8000, skill=4)
    for part in split.values():
        part.targets[::5] = np.random.default_rng(1).integers(4, size=len(part) // 5)
    calibration = fit(scores, split["validation"])
    assert calibration.doubt == pytest.approx(0.2, abs=0.05)
    assert judge(calibration, scores, split["test"])[0] < 0.03


@pytest.mark.parametrize("shares", [(0.98, 0.02), (0.03, 0.97), (0.9, 0.07, 0.03)])
@pytest.mark.parametrize("weights", ["balanced", "none"])  # with none, the training nodes are even
def test_probabilities_sum_to_each_classs_count(simulate, shares, weights):
    scores, split = simulate(nodes=20_000, shares=shares, skill=1.5)
    scores.outputs[:] -= np.log(shares)  # what training with balanced weights learns
    test = split["test"]
    raw = scores.mean(softmax, test.nodes)
    calibrated = fit_for(scores, split, class_weights=weights).decide(raw).values
    np.testing.assert_allclose(calibrated.sum(0), np.bincount(test.targets), rtol=0.15)
    errors = [Reliability.of(test.targets, p).error for p in (calibrated, raw)]
    assert errors[0] < 0.02 < 0.1 < errors[1]
    if len(shares) == 2:
        areas = [roc_auc(test.targets == 1, p[:, 1]) for p in (calibrated, raw)]
        assert areas[0] == pytest.approx(areas[1], abs=1e-4)


@pytest.mark.parametrize("weights", ["balanced", "none"])
@pytest.mark.parametrize("select", ["accuracy", "balanced_accuracy", "roc_auc"])
def test_the_decision_is_near_the_best_one_even_from_few_nodes(simulate, select, weights):
    shares, metric = (0.95, 0.05), "accuracy" if select == "accuracy" else "balanced_accuracy"
    scores, split = simulate(nodes=20_000, shares=shares, skill=1.2)
    test, exact = split["test"], scores.mean(softmax, split["test"].nodes)
    ideal = (exact if select == "accuracy" else exact / shares).argmax(1)
    best = Classes(names=NAMES[:2]).measure(metric, test.targets, Answers(exact, exact, ideal))
    scores.outputs[:] -= np.log(shares) * (weights == "balanced")
    for start in range(0, 2000, 200):
        few = split | {"validation": split["validation"][start : start + 200]}
        target = fit_for(scores, few, select=select, class_weights=weights)
        assert target.measure(metric, test.targets, target.answer(scores, test.nodes)) > best - 0.03


def test_a_model_that_aimed_at_accuracy_keeps_its_answers(simulate):
    scores, split = simulate(noise=1)
    predicted = fit_for(scores, split).answer(scores).predicted
    np.testing.assert_array_equal(predicted, scores.mean(softmax).argmax(1))


def test_the_positive_class_is_chosen_once(simulate):
    scores, split = simulate(shares=(0.4, 0.6))
    target, test = fit_for(scores, split), split["test"]
    mostly_positive = test[(test.targets == 0) | (np.arange(len(test)) < 100)]
    labels, raw = mostly_positive.targets, scores.mean(softmax, mostly_positive.nodes)
    assert target.positive == 0
    expected = average_precision(labels == 0, raw[:, 0])
    assert target.measure("average_precision", labels, target.decide(raw)) == expected


def test_a_given_threshold_decides(simulate):
    scores, split = simulate(shares=(0.1, 0.9))
    calibration = fit_for(scores, split, threshold=0.3).calibration
    calibrated = calibration.apply(scores.mean(softmax))
    np.testing.assert_array_equal(calibration.decide(calibrated) == 0, calibrated[:, 0] >= 0.3)
    named = fit_for(*simulate(), {"odd": 0.1}).calibration
    assert named.thresholds == pytest.approx([0.3, 0.1, 0.3, 0.3])


@pytest.mark.parametrize(
    ("threshold", "said"),
    [
        (0.2, "4 classes"),
        (20, "cannot be 20"),
        ({"od": 0.2}, "Did you mean 'odd'"),
        ({"odd": 0.5, "odder": 0.5}, "sum to 1"),
    ],
)
def test_a_threshold_that_cannot_apply_is_refused(simulate, threshold, said):
    with pytest.raises(UserError, match=rf"calibrate\.threshold.*{said}"):
        fit_for(*simulate(), threshold)


@pytest.mark.parametrize(("coverage", "nodes"), [(0.8, 19), (0.9, 49), (0.95, 199)])
def test_sets_cover_as_promised_even_from_few_nodes(simulate, coverage, nodes):
    scores, split = simulate(nodes=40_000, shares=(0.1,) * 10, skill=1)
    random = np.random.default_rng(0)
    draws = (split["validation"][random.choice(10_000, nodes)] for _ in range(60))
    test = split["test"][:2000]
    covered = np.mean([judge(fit(scores, part, coverage), scores, test)[1] for part in draws])
    assert covered == pytest.approx(coverage, abs=0.025)


def test_a_balanced_validation_set_serves_a_skewed_graph(simulate):
    shares = (0.7, 0.1, 0.1, 0.1)
    scores, split = simulate(nodes=20_000, shares=shares, skill=1.5)
    scores.outputs[:] -= np.log(shares) + np.array([1.5, 0, 0, 0])  # the large class is hard
    labels = split["validation"].targets
    rows = np.concatenate([np.flatnonzero(labels == label)[:300] for label in range(4)])
    balanced, as_it_is = (split["validation"][kept] for kept in (rows, rows[1:]))
    assert judge(fit(scores, balanced), scores, split["test"])[1] == pytest.approx(0.9, abs=0.025)
    errors = [judge(fit(scores, part), scores, split["test"])[0] for part in (balanced, as_it_is)]
    assert errors[0] < errors[1] / 2


def test_too_few_nodes_teach_no_certainty(simulate):
    scores, split = simulate()
    validation = split["validation"]
    right = np.flatnonzero(scores.mean(softmax, validation.nodes).argmax(1) == validation.targets)
    calibration = fit(scores, validation[right[:8]])
    calibrated = calibration.apply(scores.mean(softmax))
    assert calibrated.max() < 0.95
    assert calibration.sets(calibrated).all()
    assert fit(scores, validation[right[:9]]).set_threshold > 0


@given(
    st.lists(st.floats(0.02, 50), min_size=3, max_size=3),
    st.floats(1e-6, 0.5),
    st.floats(0, 1),
    st.sampled_from([0, 0.1, 1, 1e4]),
)
def test_format_1_gives_its_old_answers(tmp_path_factory, temperatures, doubt, threshold, scale):
    raw = softmax(scale * np.random.default_rng(0).standard_normal((200, 3), np.float32))
    folder = tmp_path_factory.mktemp("data")
    stored = {"temperatures": temperatures, "doubt": doubt, "threshold": threshold, "coverage": 0.9}
    (folder / "calibration.json").write_text(json.dumps({"format": 1} | stored))
    calibration = load_target(folder / "calibration.json", Classes(names=NAMES[:3])).calibration
    calibrated = calibration.apply(raw)
    logits = np.log(np.maximum(raw, np.finfo(np.float32).tiny))
    tempered = softmax(logits / np.array(temperatures)[raw.argmax(1), None])
    np.testing.assert_allclose(calibrated, (1 - doubt) * tempered + doubt / 3, atol=1e-5)
    assert calibrated.dtype == np.float32 and calibration.set_threshold == threshold
    np.testing.assert_array_equal(calibration.decide(calibrated), raw.argmax(1))
    np.testing.assert_allclose(calibrated.sum(1), 1, atol=1e-6)
    assert calibration.sets(calibrated)[np.arange(200), raw.argmax(1)].all()


def test_it_loads_as_saved_and_refuses_another_format(simulate, tmp_path):
    scores, split = simulate()
    target, path = fit_for(scores, split), tmp_path / "calibration.json"
    save_target(path, target)
    assert load_target(path) == target
    path.write_text(path.read_text().replace('"format": 2', '"format": 3'))
    with pytest.raises(UserError, match="a newer gcnpipe"):
        load_target(path)
    path.write_text('{"format": 2}')
    with pytest.raises(UserError, match="damaged"):
        load_target(path)


@pytest.mark.parametrize("coverage", [0, 1, 90])
def test_coverage_is_a_share(coverage):
    with pytest.raises(UserError, match=r"calibrate\.coverage"):
        CalibrateParams.parse({"coverage": coverage})


def test_nodes_of_other_tables_do_not_skew_a_balanced_validation_set():
    labels, rng = np.arange(600) % 2, np.random.default_rng(0)
    logits = (2 * np.eye(2)[labels] + rng.normal(size=(600, 2))).astype(np.float32)
    scores = Predictions.of_one_run(logits).spread_over(np.arange(600), 20_000)
    examples, target = Examples(np.arange(600), labels), Classes(names=["a", "b"], subjects=600)
    target = target.calibrate(
        scores, examples[:200], examples[200:400], Objective("accuracy"), CalibrateParams()
    )
    assert target.answer(scores, np.arange(400, 600)).values[:, 1].mean() == pytest.approx(
        0.5, abs=0.06
    )
