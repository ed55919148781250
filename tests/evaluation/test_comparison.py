import msgspec
import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.evaluation import comparison
from gcnpipe.evaluation.comparison import Difference, differences, verdict
from gcnpipe.evaluation.record import Record
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.training.params import TrainParams


def record(scores, split, select="accuracy"):
    names = [str(number) for number in range(scores.outputs.shape[2])]
    goal = Goal.of(split["train"], split["validation"], names, TrainParams(select=select))
    calibration = Calibration.fit(scores, split["validation"], CalibrateParams(), goal)
    return Record.of(scores, calibration, split, "validation", data="")


@pytest.mark.parametrize(
    ("runs", "shares"), [(1, (0.25,) * 4), (3, (0.25,) * 4), (1, (0.97, 0.03))]
)
def test_a_change_of_seed_is_seldom_called_a_difference(simulate, runs, shares):
    def pair(world):
        same = {"shares": shares, "noise": 1, "runs": runs, "world": world}
        select = "accuracy" if len(shares) > 2 else "balanced_accuracy"
        return (record(*simulate(seed=seed, **same), select) for seed in (0, 1))

    assert sum(verdict(differences(*pair(world))) != "within noise" for world in range(40)) <= 2


def test_a_weaker_model_is_always_found(simulate):
    for world in range(10):
        strong, weak = (record(*simulate(skill=s, noise=0.5, world=world)) for s in (2, 1.5))
        assert verdict(differences(strong, weak)) == "worse"
        assert verdict(differences(weak, strong)) == "better"


@pytest.mark.parametrize("nodes", [4000, 400_000])  # the larger is sampled
def test_the_margin_is_that_of_a_paired_t_test(simulate, monkeypatch, nodes):
    monkeypatch.setattr(comparison, "SEED_NOISE_NODES", np.inf)
    (old, split), (new, _) = (simulate(nodes, noise=1, seed=seed) for seed in (0, 1))
    part = split["validation"]
    right = [scores.outputs[0, part.nodes].argmax(1) == part.targets for scores in (old, new)]
    gains = right[1].astype(int) - right[0]
    found = differences(record(old, split), record(new, split))["accuracy"]
    assert found.change == pytest.approx(gains.mean(), abs=1e-6)
    assert found.margin == pytest.approx(2.5 * gains.std() / len(part) ** 0.5, rel=0.25)


def test_other_nodes_are_not_paired(simulate):
    scores, split = simulate()
    part = split["validation"]
    other = split | {"validation": Examples(part.nodes[1:], part.targets[1:])}
    paired = differences(record(scores, split), record(scores, split))["accuracy"]
    unpaired = differences(record(scores, split), record(scores, other))["accuracy"]
    assert unpaired.margin > 2 * paired.margin


def test_runs_that_disagree_widen_the_margin_and_runs_that_agree_narrow_it(simulate):
    def margin(runs, handicap=0):
        scores, split = simulate(runs=runs)
        scores.outputs[0, :, 0] += handicap
        return differences(*[record(scores, split)] * 2)["accuracy"].margin

    assert 0 < margin(3) < margin(1) < margin(3, handicap=5)


def test_a_metric_that_rests_on_one_node_gets_no_verdict(simulate):
    scores, split = simulate(shares=(0.5, 0.5))
    lonely = record(
        scores, split | {"validation": Examples(np.arange(50), np.eye(50, dtype=int)[0])}
    )
    assert differences(lonely, lonely)["roc_auc"].margin == np.inf
    single = record(scores, split | {"validation": Examples(np.array([0]), np.array([0]))})
    assert differences(single, single)["accuracy"].margin == np.inf


def test_the_record_does_not_grow_with_the_graph(simulate):
    assert len(msgspec.json.encode(record(*simulate(nodes=100_000)))) < 2000


def test_a_record_without_the_newer_fields_can_be_compared(simulate):
    new = record(*simulate(shares=(0.97, 0.03)))
    stored = msgspec.to_builtins(new)
    del stored["balanced_nodes"]
    assert differences(msgspec.convert(stored, Record), new) == differences(new, new)


def test_any_loss_is_a_regression_unless_one_metric_is_named():
    found = {"accuracy": Difference(0.9, 0.99, 0.01), "macro_f1": Difference(0.7, 0.5, 0.05)}
    assert verdict(found) == "worse"
    assert verdict(found, "accuracy") == "better"
    with pytest.raises(UserError, match="Did you mean 'macro_f1'"):
        verdict(found, "macro-f1")
