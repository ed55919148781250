import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcnpipe.core.errors import UserError
from gcnpipe.core.scoring import roc_auc, softmax
from gcnpipe.evaluation.calibration import CalibrateParams, Calibration
from gcnpipe.evaluation.reliability import Reliability
from gcnpipe.graph.part import Part


def fit(scores, validation, coverage=0.9):
    return Calibration.fit(scores, validation, CalibrateParams(coverage))


def judge(calibration, scores, test):
    """Calibration error and coverage."""
    calibrated = calibration.apply(scores.probabilities(test.nodes))
    held = calibration.sets(calibrated)[np.arange(len(test)), test.labels]
    return Reliability.of(test.labels, calibrated).error, held.mean()


def subset(part, rows):
    return Part(part.nodes[rows], part.labels[rows])


@pytest.mark.parametrize("scale", [0.1, 1, 6])
def test_a_timid_or_brash_model_gets_its_true_probabilities_back(simulate, scale):
    scores, split = simulate(nodes=12_000)
    exact = scores.probabilities()
    scores.logits[:] *= scale
    calibrated = fit(scores, split["validation"]).apply(scores.probabilities())
    assert abs(calibrated - exact).mean() < 0.01


def test_wrong_labels_become_doubt(simulate):
    scores, split = simulate(nodes=8000, skill=4)
    for part in split.values():
        part.labels[::5] = np.random.default_rng(1).integers(4, size=len(part) // 5)
    calibration = fit(scores, split["validation"])
    assert calibration.doubt == pytest.approx(0.2, abs=0.05)
    assert judge(calibration, scores, split["test"])[0] < 0.03


def test_class_weights_do_not_leave_false_alarms_confident(simulate):
    shares = (0.98, 0.02)
    scores, split = simulate(nodes=20_000, shares=shares)
    scores.logits[:] -= np.log(shares)  # what training with balanced weights learns
    test = split["test"]
    raw = scores.probabilities(test.nodes)
    calibrated = fit(scores, split["validation"]).apply(raw)
    alarms = raw.argmax(1) == 1
    assert raw[alarms, 1].mean() > 0.75 and calibrated[alarms, 1].mean() < 0.56
    assert calibrated[~alarms, 0].mean() == pytest.approx(1 - test.labels[~alarms].mean(), abs=0.01)
    assert roc_auc(test.labels, calibrated) == pytest.approx(roc_auc(test.labels, raw), abs=0.005)


@pytest.mark.parametrize(("coverage", "nodes"), [(0.8, 19), (0.9, 49), (0.95, 199)])
def test_sets_cover_as_promised_even_from_few_nodes(simulate, coverage, nodes):
    scores, split = simulate(nodes=40_000, shares=(0.1,) * 10, skill=1)
    random = np.random.default_rng(0)
    draws = (subset(split["validation"], random.choice(10_000, nodes)) for _ in range(60))
    test = subset(split["test"], slice(2000))
    covered = np.mean([judge(fit(scores, part, coverage), scores, test)[1] for part in draws])
    assert covered == pytest.approx(coverage, abs=0.025)


def test_a_balanced_validation_set_serves_a_skewed_graph(simulate):
    shares = (0.7, 0.1, 0.1, 0.1)
    scores, split = simulate(nodes=20_000, shares=shares, skill=1.5)
    scores.logits[:] -= np.log(shares) + np.array([1.5, 0, 0, 0])  # the large class is the hard one
    labels = split["validation"].labels
    rows = np.concatenate([np.flatnonzero(labels == label)[:300] for label in range(4)])
    balanced, as_it_is = (subset(split["validation"], kept) for kept in (rows, rows[1:]))
    assert judge(fit(scores, balanced), scores, split["test"])[1] == pytest.approx(0.9, abs=0.025)
    assert judge(fit(scores, as_it_is), scores, split["test"])[1] < 0.86


def test_too_few_nodes_teach_no_certainty(simulate):
    scores, split = simulate()
    validation = split["validation"]
    right = np.flatnonzero(scores.probabilities(validation.nodes).argmax(1) == validation.labels)
    calibration = fit(scores, subset(validation, right[:8]))
    calibrated = calibration.apply(scores.probabilities())
    assert calibrated.max() < 0.95
    assert calibration.sets(calibrated).all()
    assert fit(scores, subset(validation, right[:9])).threshold > 0


@given(
    st.lists(st.floats(0.02, 50), min_size=3, max_size=3),
    st.floats(1e-6, 0.5),
    st.floats(0, 1),
    st.sampled_from([0, 1e-6, 1, 1e4]),
)
def test_the_prediction_never_changes_and_is_in_its_set(temperatures, doubt, threshold, scale):
    raw = softmax(scale * np.random.default_rng(0).standard_normal((200, 3), np.float32))
    calibration = Calibration(temperatures, doubt, threshold, 0.9)
    calibrated = calibration.apply(raw)
    assert calibrated.dtype == np.float32
    np.testing.assert_array_equal(calibrated.argmax(1), raw.argmax(1))
    np.testing.assert_allclose(calibrated.sum(1), 1, atol=1e-6)
    assert calibration.sets(calibrated)[np.arange(200), raw.argmax(1)].all()


def test_it_loads_as_saved_and_refuses_another_format(simulate, tmp_path):
    scores, split = simulate()
    calibration, path = fit(scores, split["validation"]), tmp_path / "calibration.json"
    calibration.save(path)
    assert Calibration.load(path) == calibration
    path.write_text(path.read_text().replace('"format": 1', '"format": 2'))
    with pytest.raises(UserError, match="another version"):
        Calibration.load(path)


@pytest.mark.parametrize("coverage", [0, 1, 90])
def test_coverage_is_a_share(coverage):
    with pytest.raises(UserError, match=r"calibrate\.coverage"):
        CalibrateParams.parse({"coverage": coverage})
