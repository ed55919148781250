"""Common faults in plain words. No advice on a setting rests on a test label."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from gcnpipe.core.errors import some
from gcnpipe.data.arrays import Array
from gcnpipe.reports.diagnosis import Diagnosis
from gcnpipe.reports.periods import Period, coverage_drift
from gcnpipe.reports.results import Results
from gcnpipe.reports.standing import against_baselines
from gcnpipe.reports.wording import shorten
from gcnpipe.tasks.intervals import Z_95
from gcnpipe.tasks.metrics import METRICS, Metric

FEW_NODES = 100  # below this, accuracy is uncertain by some ten points
VAGUE = 0.1
FEW_PER_CLASS = 5
WEAK = "Judge by that whether it is good enough for your purpose."
PLATEAU = 0.9  # of the first epoch's loss


def diagnose(results: Results[Any], periods: Sequence[Period] = ()) -> list[Diagnosis]:
    """Those of every task, and the target's own. Problems come first."""
    target, labels, blend = results.target, results.split["validation"].targets, results.blend
    name, blended = target.headline(labels), blend is not None
    ends = target.interval(name, labels, results.validation_answers)
    reach = (ends["high"] - ends["low"]) / 2
    sizes = list(target.describe(labels).get("class_counts", {}).values())
    found = (
        [Diagnosis("A weak result", weakness, WEAK)]
        if (weakness := results.outcome.weakness)
        else []
    )
    found += [against_baselines(results, name, reach / Z_95)]
    found += [OF_SOME_TASKS[check](results) for check in target.presentation.diagnoses]
    if blend is None or blend.led_by_gnn:  # or else the GNN may just have nothing to learn from
        found.append(training_got_going(results.curves, results.train["best_epoch"], blended))
    plural = target.presentation.plural
    found.append(enough_validation(METRICS[name], reach, len(labels), sizes, plural, blended))
    if untested := _untested(results):
        found.append(untested)
    if periods:
        found.append(coverage_drift(results, periods))
    if target.shortfall:
        evidence, _, remedy = target.shortfall.rpartition(". ")
        found.append(Diagnosis("The threshold falls short", f"{evidence}.", remedy))
    found = [each.about(results.unit.plural) for each in found]
    return sorted(found, key=lambda diagnosis: diagnosis.remedy is None)


def _untested(results: Results[Any]) -> Diagnosis | None:
    counts = results.target.describe(results.split["test"].targets).get("class_counts", {})
    if not (names := [f"“{shorten(name)}”" for name, count in counts.items() if not count]):
        return None
    return Diagnosis(
        f"The test leaves out some {results.target.presentation.plural}",
        f"No test node has {some(names, 5)}, so the test scores say nothing of finding those.",
        "Label more nodes that do.",
    )


def classes_stay_apart(
    labels: Array, predicted: Array, classes: list[str], blended: bool = False
) -> Diagnosis:
    taken = np.bincount(predicted[predicted != labels], minlength=len(classes))
    others = len(labels) - np.bincount(labels, minlength=len(classes))
    shares = taken / np.maximum(others, 1)
    if shares.max() <= 0.5:
        evidence = "No validation node is taken for another class."
        if shares.any():
            evidence = f"Any one class claims at most {shares.max():.1%} of the other classes' "
            evidence += "validation nodes."
        return Diagnosis("Classes stay apart", evidence)
    # normalize.features reaches the GNN alone.
    more = "label more nodes or add columns" if blended else "try another normalize.features"
    return Diagnosis(
        "One class swallows the rest",
        f"“{shorten(classes[shares.argmax()], 60)}” is predicted for {shares.max():.0%} of the "
        "validation nodes that belong to other classes.",
        "If classes differ much in size, set train.select to balanced_accuracy. If not, the "
        f"model has learnt too little: {more}.",
    )


def training_got_going(
    curves: Mapping[str, Array], best_epoch: int, blended: bool = False
) -> Diagnosis:
    losses = curves["train_loss"]
    first, lowest = losses[0], losses[curves["epoch"] <= best_epoch].min()
    training, model = ("The GNN's training", "GNN") if blended else ("Training", "model")
    evidence = f"Training loss went from {first:.2f} to {lowest:.2f} by epoch {best_epoch:,}"
    if lowest < PLATEAU * first:
        return Diagnosis(f"{training} left the plateau", f"{evidence}, the one kept.")
    return Diagnosis(
        f"{training} stopped on the plateau",
        f"{evidence}, the one kept: the {model} had hardly begun to learn.",
        "Raise train.patience and train.epochs, or try another train.lr or normalize.features.",
    )


def enough_validation(
    metric: Metric,
    reach: float,
    nodes: int,
    class_sizes: list[int],
    plural: str,
    blended: bool = False,
) -> Diagnosis:
    """`reach` is half of the metric's interval. A quantity has no `class_sizes`."""
    evidence = f"{nodes:,} validation nodes measure {metric.title} "
    evidence += f"to within {metric.format_gap(reach)}."
    classes, thin = len(class_sizes), sum(size < FEW_PER_CLASS for size in class_sizes)
    if thin:
        evidence += f" Of the {classes:,} {plural}, {thin:,} {'has' if thin == 1 else 'have'} "
        evidence += f"fewer than {FEW_PER_CLASS} validation nodes."
    is_vague = metric.kind == "share" and reach > VAGUE  # as a rare class makes it
    if nodes >= FEW_NODES and not is_vague and (not thin or thin < classes / 2):
        return Diagnosis("Enough validation nodes", evidence)
    chosen = "The members' weights" if blended else "The epoch kept"
    return Diagnosis(
        "Too few validation nodes",
        evidence,
        f"{chosen}, the confidence and any comparison of settings rest partly on luck. "
        "Bring more labelled nodes, or give validation a larger part of the split.",
    )


OF_SOME_TASKS: dict[str, Callable[[Results[Any]], Diagnosis]] = {
    "classes_stay_apart": lambda results: classes_stay_apart(
        results.split["validation"].targets,
        results.validation_answers.predicted,
        results.target.names,
        results.blend is not None,
    ),
}
