import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.ranking import read_at_k
from gcnpipe.tasks.scores import full_scores, in_words
from gcnpipe.tasks.task import load_target, save_target

TWO, THREE = Classes(names=["honest", "fraud"]), Classes(names=["0", "1", "true"])
RARE = 0.95, 0.05


@pytest.fixture
def worlds(simulate, simulate_labels):
    """Each has a class at 5%, and an imperfect model."""
    return {
        "two": lambda **more: (TWO, *simulate(shares=RARE, noise=1, **more)),
        "three": lambda **more: (THREE, *simulate(shares=(0.6, 0.05, 0.35), noise=1, **more)),
        "labels": lambda **more: (
            MultiLabel(names=[*"abc"]),
            *simulate_labels(skill=2.8, noise=1, **more),
        ),
    }


@pytest.mark.parametrize("kind", ["two", "three", "labels"])
@pytest.mark.parametrize(("key", "aim"), [("precision", 0.8), ("recall", 0.9)])
def test_a_wanted_figure_holds_on_held_out_nodes(worlds, calibrated, kind, key, aim):
    found = []
    for world in range(40):
        target, scores, split = worlds[kind](nodes=4000, world=world)
        target = calibrated(target, scores, split, **{key: aim})
        details = target.details(split["test"].targets, target.answer(scores, split["test"].nodes))
        found.append(details["per_class"][details["queue_class"]][key])
    print(f"{kind}, {key} {aim}: {np.mean(found):.3f} ± {np.std(found):.3f}")
    assert aim - 0.02 < np.mean(found) < aim + 0.05


def test_a_balanced_validation_set_does_not_flatter_precision(simulate, calibrated):
    scores, split = simulate(nodes=40_000, shares=(0.9, 0.1), skill=1.5)
    labels = split["validation"].targets
    rows = np.sort(np.r_[[np.flatnonzero(labels == label)[:900] for label in (0, 1)]].ravel())
    split["validation"] = split["validation"][rows]
    target = calibrated(TWO, scores, split, precision=0.7)
    found = full_scores(target, scores, split["test"])["per_class"]["fraud"]["precision"]
    assert found == pytest.approx(0.7, abs=0.1)


@pytest.mark.parametrize("kind", ["two", "three", "labels"])
def test_the_threshold_alone_decides_and_is_stored(worlds, calibrated, kind, tmp_path):
    target, scores, split = worlds[kind]()
    save_target(tmp_path / "it.json", calibrated(target, scores, split, recall=0.9))
    target = load_target(tmp_path / "it.json")
    answers, output = target.answer(scores), target.queue.output
    passes = answers.values[:, output] >= target.calibration.thresholds[output]
    np.testing.assert_array_equal(target.has(answers.predicted, output), passes)
    assert "is predicted from" in in_words(
        target, full_scores(target, scores, split["test"]), "nodes"
    )


@pytest.mark.parametrize("key", ["precision", "recall"])
def test_what_is_out_of_reach_is_said(simulate, calibrated, key):
    scores, split = simulate(shares=RARE, skill=1)
    target = calibrated(TWO, scores, split, **{key: 0.99})
    said = in_words(target, full_scores(target, scores, split["test"]), "nodes")
    assert f"Warning: calibrate.{key} of 0.99 is out of reach for 'fraud'" in said
    most = float(said.partition("at most ")[2].partition(",")[0])
    nearest = calibrated(TWO, scores, split, **{key: most})
    assert nearest.shortfall is None and nearest.calibration == target.calibration

    validation = split["validation"]
    without = split | {"validation": validation[validation.targets == 0]}
    assert (
        "no validation node is 'fraud'" in calibrated(TWO, scores, without, **{key: 0.5}).shortfall
    )
    with pytest.raises(UserError, match="needs validation labels"):
        calibrated(TWO, scores, split | {"validation": validation[:0]}, **{key: 0.5})


def test_settings_that_cannot_apply_are_refused(simulate, simulate_numbers, calibrated):
    with pytest.raises(UserError, match=r"calibrate\.threshold and calibrate\.recall each set"):
        CalibrateParams.parse({"threshold": {}, "recall": 0.5})
    with pytest.raises(UserError, match=r"calibrate\.precision cannot be 90"):
        CalibrateParams.parse({"precision": 90})
    with pytest.raises(UserError, match=r"queue_class.*Did you mean 'fraud'"):
        calibrated(TWO, *simulate(shares=RARE), queue_class="frauds")
    with pytest.raises(UserError, match=r"regression.*calibrate\.precision"):
        calibrated(Quantity(), *simulate_numbers(), precision=0.5)


@pytest.mark.parametrize(("named", "output"), [(None, 1), ("0", 0), (0, 0), (1, 1), (True, 2)])
def test_the_class_is_the_rarest_or_as_yaml_names_it(worlds, calibrated, named, output):
    assert calibrated(*worlds["three"](), queue_class=named).queue.output == output


def test_precision_and_recall_at_k_reach_the_console_and_the_gate(simulate, calibrated):
    scores, split = simulate(shares=RARE, skill=1.5)
    test, target = split["test"], calibrated(TWO, scores, split, queue_sizes=[40, 7, 5000])
    found = full_scores(target, scores, test)
    ranked = test.targets[np.argsort(-np.diff(scores.outputs[0, test.nodes])[:, 0])]
    assert read_at_k(found) == {
        k: pytest.approx((ranked[:k].mean(), ranked[:k].sum() / ranked.sum()), abs=1e-6)
        for k in (7, 40)
    }
    said = in_words(target, found, "nodes")
    assert f"at 40: {ranked[:40].mean():.0%}" in said and "5,000: too few test nodes" in said
    gate = GateParams(None, {"precision_at_7": 0.1, "recall_at_7": 0.9})
    assert [line.split()[0] for line in shortfalls(found, gate)] == ["recall_at_7"]


@pytest.mark.parametrize(("nodes", "sizes"), [(3, [3]), (15, [5]), (120, [10, 20, 50])])
def test_the_usual_sizes_suit_the_test_nodes(simulate, calibrated, nodes, sizes):
    scores, split = simulate(shares=RARE)
    found = full_scores(calibrated(TWO, scores, split), scores, split["test"][:nodes])
    assert list(read_at_k(found)) == sizes


def test_a_file_sorted_by_label_does_not_help_a_constant_model(simulate, calibrated):
    scores, split = simulate(shares=RARE)
    constant, test = Predictions.of_one_run(0 * scores.outputs[0]), split["test"]
    test.targets[:] = np.sort(test.targets)[::-1]
    found = full_scores(calibrated(TWO, constant, split), constant, test)
    assert found["precision_at_10"] == pytest.approx(test.targets.mean())


def test_average_precision_leads_with_a_threshold_near_the_best_f1(simulate, calibrated):
    scores, split = simulate(nodes=20_000, shares=RARE, skill=1.3)

    def judged(**params):
        target = calibrated(TWO, scores, split, "average_precision", **params)
        return full_scores(target, scores, split["test"])

    found, others = judged(), [judged(threshold=t) for t in (0.05, 0.15, 0.25, 0.35, 0.5)]
    best = max(other["per_class"]["fraud"]["f1"] for other in others)
    assert found["per_class"]["fraud"]["f1"] > best - 0.02
    ends = found["average_precision_interval"]
    assert ends["low"] < found[found["metric"]] == found["average_precision"] < ends["high"]
    with pytest.raises(UserError, match="average_precision needs two classes"):
        THREE.check(Objective("average_precision"))
