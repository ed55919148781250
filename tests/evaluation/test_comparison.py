import msgspec
import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.evaluation import comparison
from gcnpipe.evaluation.comparison import Difference, differences, verdict
from gcnpipe.evaluation.record import Record, Revision
from gcnpipe.reports.markdown import markdown
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.quantity.target import Quantity

LABELS = MultiLabel(names=list("xyz"))


def record(scores, split, select="loss", target=None):
    target = target or Classes(names=[str(number) for number in range(scores.outputs.shape[2])])
    seen = split["train"], split["validation"]
    target = target.fit(*seen).calibrate(scores, *seen, Objective(select), CalibrateParams())
    return Record.of(target, scores, split, "validation", data="")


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
    for field in "balanced_nodes", "sampled", "task":
        del stored[field]
    assert differences(msgspec.convert(stored, Record), new) == differences(new, new)


def test_any_loss_is_a_regression_unless_one_metric_is_named():
    found = {"accuracy": Difference(0.9, 0.99, 0.01), "macro_f1": Difference(0.7, 0.5, 0.05)}
    assert verdict(found) == "worse"
    assert verdict(found, "accuracy") == "better"
    with pytest.raises(UserError, match="Did you mean 'macro_f1'"):
        verdict(found, "macro-f1")


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_a_lower_error_is_better_in_any_unit(simulate_numbers, unit):
    good, bad = (
        record(*simulate_numbers(shape=lambda z: unit * z, noise=noise), target=Quantity())
        for noise in (0.05, 0.4)
    )
    found = differences(bad, good)
    assert found["rmse"].change < 0 < found["r2"].change
    assert {name: change.verdict for name, change in found.items()} == dict.fromkeys(
        ["r2", "rmse", "mae"], "better"
    )
    assert verdict(differences(good, bad), "mae") == "worse"

    revisions = Revision("old", {}, {"test": bad}), Revision("new", {}, {"test": good})
    lines = markdown(*revisions, "test", found, None).splitlines()
    row = next(line for line in lines if line.startswith("| rmse")).replace(",", "").split("|")
    shown = found["rmse"].before, found["rmse"].after, found["rmse"].change
    assert [float(cell) for cell in row[2:5]] == pytest.approx(shown, rel=1e-3, abs=0)


@pytest.mark.parametrize("shape", [np.positive, np.exp])
def test_equal_regressors_seldom_differ(simulate_numbers, shape):
    def pair(world):
        runs = (simulate_numbers(shape=shape, noise=0.2, world=world, seed=s) for s in (0, 1))
        return (record(*run, target=Quantity()) for run in runs)

    assert sum(verdict(differences(*pair(world))) != "within noise" for world in range(40)) <= 2


def test_with_several_labels_a_seed_seldom_matters_and_a_weaker_model_does(simulate_labels):
    def pair(world, **other):
        runs = (simulate_labels(noise=0.5, world=world, **how) for how in ({}, other))
        return (record(*run, target=LABELS) for run in runs)

    assert sum(verdict(differences(*pair(w, seed=1))) != "within noise" for w in range(15)) <= 1
    assert {verdict(differences(*pair(world, skill=1))) for world in range(3)} == {"worse"}


def test_different_tasks_are_not_compared(simulate, simulate_labels, simulate_numbers):
    classes = record(*simulate())
    for other in (
        record(*simulate_labels(), target=LABELS),
        record(*simulate_numbers(), target=Quantity()),
    ):
        with pytest.raises(UserError, match=f"different tasks: classification and {other.task}"):
            differences(classes, other)
