import json

import numpy as np
import pytest
from scipy.stats import skew
from sklearn import metrics

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.tasks.quantity.scale import Scale
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.scores import full_scores, in_words
from gcnpipe.tasks.task import load_target, save_target

pytestmark = pytest.mark.filterwarnings("error")

SHAPES = {
    "normal": lambda z: z,
    "prices": lambda z: np.exp(2 * z + 9),
    "debts": lambda z: -np.exp(2 * z),
    "profits": lambda z: np.sinh(2.5 * z),
    "claims": lambda z: np.expm1(2 * np.maximum(z - 0.5, 0)),  # 69% are zero
    "rare claims": lambda z: 7.3 * np.expm1(2 * np.maximum(z - 1.9, 0)),  # 97% are
    "rare fines": lambda z: 0.1 + 7.3 * np.expm1(2 * np.maximum(z - 1.9, 0)),
    "counts": lambda z: np.floor(np.exp(z)),
}
shapes = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


@pytest.fixture
def judge(calibrated):
    def test_scores(scores, split, **params):
        return full_scores(calibrated(Quantity(), scores, split, **params), scores, split["test"])

    return test_scores


@shapes
def test_the_scale_is_standard_keeps_the_order_and_comes_back(shape):
    numbers = np.sort(shape(np.random.default_rng(0).normal(size=3000)))
    scale = Scale.fit(numbers)
    z = scale.encode(numbers)
    assert (z.mean(), z.std()) == pytest.approx((0, 1)) and (np.diff(z) >= 0).all()
    np.testing.assert_allclose(scale.decode(z), numbers, rtol=1e-9, atol=1e-9)
    assert scale.is_linear == (shape is SHAPES["normal"])
    assert scale.is_linear or abs(skew(z)) < 0.7 * abs(skew(numbers))


@pytest.mark.parametrize("shape", [SHAPES["normal"], SHAPES["profits"]])
@pytest.mark.parametrize(
    ("unit", "offset"), [(1e-9, 0), (1e12, 0), (1, 1e9), (1e-3, -40), (1e90, 0)]
)
def test_unit_and_offset_change_nothing(simulate_numbers, judge, shape, unit, offset):
    scores, split = simulate_numbers(shape=shape)
    moved = {name: Examples(p.nodes, unit * p.targets + offset) for name, p in split.items()}
    plain, found = judge(scores, split), judge(scores, moved)
    for name in "r2", "coverage":
        assert found[name] == pytest.approx(plain[name], abs=2e-6)
    for name in "rmse", "mae", "mean_interval_width":
        assert found[name] / unit == pytest.approx(plain[name], rel=1e-4)


@shapes
def test_metrics_agree_with_scikit_learn(simulate_numbers, calibrated, shape):
    scores, split = simulate_numbers(shape=shape, noise=0.1, runs=2)
    target, test = calibrated(Quantity(), scores, split), split["test"]
    answers = target.answer(scores, test.nodes)
    expected = {
        "r2": metrics.r2_score(test.targets, answers.predicted),
        "rmse": metrics.root_mean_squared_error(test.targets, answers.predicted),
        "mae": metrics.mean_absolute_error(test.targets, answers.predicted),
    }
    assert target.score(test.targets, answers) == pytest.approx(expected, rel=1e-5, abs=1e-6)
    counts, bands = target.confusion(test.targets, answers)
    assert counts.sum() == len(test) and len(set(bands)) == len(counts)


@shapes
@pytest.mark.parametrize(("coverage", "nodes"), [(0.9, 120), (0.9, 2000), (0.6, 400)])
def test_intervals_cover(simulate_numbers, calibrated, shape, coverage, nodes):
    held = []
    for world in range(30):
        scores, split = simulate_numbers(nodes, shape, world=world)
        target, test = calibrated(Quantity(), scores, split, coverage=coverage), split["test"]
        held.append(target.details(test.targets, target.answer(scores, test.nodes))["coverage"])
    tied = len(np.unique(test.targets)) < len(test)  # equal errors are in or out together
    assert coverage - 0.025 < np.mean(held) < (1 if tied else coverage + 0.035)


def test_with_too_few_nodes_an_interval_has_no_ends(simulate_numbers, calibrated, tmp_path):
    scores, split = simulate_numbers()
    few, enough = (split | {"validation": split["validation"][:count]} for count in (8, 9))
    save_target(tmp_path / "target.json", calibrated(Quantity(), scores, few))
    target = load_target(tmp_path / "target.json")
    lower, upper = target.bounds(target.answer(scores))
    assert np.isneginf(lower).all() and np.isposinf(upper).all()
    assert full_scores(target, scores, split["test"])["mean_interval_width"] is None
    assert calibrated(Quantity(), scores, enough).half_width > 0


@pytest.mark.parametrize("name", ["train", "validation", "test"])
@pytest.mark.parametrize("value", [0.0, 0.1, -3e-9])
def test_a_constant_part_gives_finite_metrics(simulate_numbers, calibrated, name, value):
    scores, split = simulate_numbers(runs=2, noise=0.1)
    split[name].targets[:] = value
    target = calibrated(Quantity(), scores, split)
    found = full_scores(target, scores, split["test"])
    json.dumps(found, allow_nan=False)
    assert ("r2" in found) == (name != "test") and "RMSE" in in_words(target, found, "nodes")


def test_a_wild_output_stays_within_a_heavy_tails_range(simulate_numbers, calibrated):
    scores, split = simulate_numbers(shape=SHAPES["claims"])
    target = calibrated(Quantity(), scores, split)
    answers = target.decide(np.float32([[-1e4], [1e4]]))
    assert answers.predicted.tolist() == pytest.approx([0, split["train"].targets.max()])
    assert target.bounds(answers)[0].min() == 0


@pytest.mark.parametrize("metric", Quantity.metrics)
def test_a_metrics_interval_holds_its_true_value(simulate_numbers, judge, metric):
    truth = {"r2": 0.75, "rmse": 0.5, "mae": 0.5 * np.sqrt(2 / np.pi)}[metric]
    runs = (simulate_numbers(600, world=world) for world in range(100))
    ends = [judge(*run, select=metric)[f"{metric}_interval"] for run in runs]
    assert sum(e["low"] <= truth <= e["high"] for e in ends) >= 90
    assert max(e["high"] - e["low"] for e in ends) < 0.2


def test_a_threshold_is_refused(simulate_numbers, judge):
    with pytest.raises(UserError, match=r"calibrate\.threshold"):
        judge(*simulate_numbers(), threshold=0.5)


def test_equal_numbers_are_not_scaled_by_their_rounding_error():
    assert Scale.fit(np.full(500, 0.1)).encode(np.array([1.1])) == pytest.approx(1)
