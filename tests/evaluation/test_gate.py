from dataclasses import replace

import pytest

from gcnpipe.evaluation.gate import GateParams, PipelineRun, disagreement, remedy, shortfalls

METRICS = {"accuracy": 0.83, "macro_f1": 0.81, "per_class": {"a": {"recall": 0.5}}}
FRESH = PipelineRun({"test.json": METRICS}, {"train": {"lr": 0.01}}, edited=False, scores="here")
ELSEWHERE = replace(FRESH, scores="on another CPU")


def reporting(run, **changes):
    return replace(run, metrics={"test.json": METRICS | changes})


@pytest.mark.parametrize(
    ("params", "failure"),
    [
        ({"min_accuracy": 0.83}, None),
        ({"min_accuracy": 0.831}, "accuracy is 0.83, below"),
        ({"min_accuracy": None, "at_least": {"macro_f1": 0.8}}, None),
        ({"at_least": {"accuracy": 0.1}, "min_accuracy": 0.9}, "below the floor of 0.9"),
        ({"at_least": {"per_class.a.recall": 0.6}}, "per_class.a.recall is 0.5"),
        ({"at_most": {"macro_f1": 0.81}}, None),
        ({"at_most": {"macro_f1": 0.8}}, "macro_f1 is 0.81, above the ceiling of 0.8"),
        ({"at_most": {"rmse": 3}}, "no test metric 'rmse'"),
        ({"at_least": {"macro_f": 0.1}}, "no test metric 'macro_f'. Did you mean 'macro_f1'"),
    ],
)
def test_floors_and_ceilings(params, failure):
    found = shortfalls(METRICS, GateParams.parse(params))
    assert [failure in sentence for sentence in found] == ([True] if failure else [])


@pytest.mark.parametrize("metrics", [{}, *({"accuracy": v} for v in (float("nan"), None, "0.9"))])
def test_a_missing_value_or_nan_fails(metrics):
    assert shortfalls(metrics, GateParams())
    assert shortfalls(metrics, GateParams(min_accuracy=None, at_most={"accuracy": 1}))


@pytest.mark.parametrize(
    "recorded",
    [
        FRESH,
        replace(FRESH, inputs={}),  # the inputs changed, but the metrics are still the true ones
        reporting(ELSEWHERE, accuracy=0.84, per_class={"a": {"recall": 0.7}}),
    ],
)
def test_true_metrics_stand(recorded):
    assert disagreement(recorded, FRESH, 0.02) is None


@pytest.mark.parametrize(
    ("recorded", "reason"),
    [
        (replace(FRESH, metrics={}), "test.json is missing"),
        (reporting(FRESH, accuracy=0.831), "not the ones"),
        (reporting(FRESH, per_class={"a": {"recall": 0.51}}), "not the ones"),
        (reporting(FRESH, roc_auc=0.99), "not the ones"),
        (reporting(replace(ELSEWHERE, edited=True), accuracy=0.831), "not the ones"),
        (reporting(replace(ELSEWHERE, inputs={"train": {"lr": 0.1}}), accuracy=0.831), "stale"),
        (reporting(ELSEWHERE, accuracy=0.86), "gate.tolerance"),
        (reporting(ELSEWHERE, accuracy=float("nan")), "gate.tolerance"),
    ],
)
def test_stale_or_forged_metrics_do_not(recorded, reason):
    assert reason in disagreement(recorded, FRESH, 0.02)


def test_the_remedy_does_not_throw_away_a_model_from_several_ranks():
    assert "dvc repro --force" in remedy(FRESH)
    advice = remedy(replace(FRESH, metrics={"metrics/train.json": {"ranks": 2}}))
    assert "2 ranks" in advice and "--force" not in advice


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_the_tolerance_for_an_error_is_a_share_of_its_size(unit):
    def run(base, rmse=4, std=0.1, width=9):
        spread = {"runs": {"rmse": {"std": std * unit}}, "mean_interval_width": width * unit}
        return replace(base, metrics={"test.json": {"rmse": rmse * unit} | spread})

    assert disagreement(run(ELSEWHERE, rmse=4.05, std=0.12), run(FRESH), 0.02) is None
    assert "gate.tolerance" in disagreement(run(ELSEWHERE, rmse=3.9), run(FRESH), 0.02)
    for forged in run(FRESH, rmse=3.999), run(FRESH, width=8):
        assert "not the ones" in disagreement(forged, run(FRESH), 0.02)
