"""Common faults in plain words. No check reads a test label, so it is safe to act on them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.reports.plots import shorten
from gcnpipe.reports.results import Results
from gcnpipe.tasks.intervals import Z_95
from gcnpipe.tasks.metrics import METRICS, Metric

FEW_NODES = 100  # below this, accuracy is uncertain by some ten points
FEW_PER_CLASS = 5
PLATEAU = 0.9  # of the first epoch's loss


@dataclass(frozen=True)
class Diagnosis:
    title: str
    evidence: str
    remedy: str | None = None  # None when all is well


def diagnose(results: Results[Any]) -> list[Diagnosis]:
    """Those of every task, and the target's own. Problems come first."""
    target, labels = results.target, results.split["validation"].targets
    name = target.headline(labels)
    metric, features_only = METRICS[name], results.baselines["features_only"]["validation"][name]
    ends = target.interval(name, labels, results.validation_answers)
    reach = (ends["high"] - ends["low"]) / 2
    sizes = list(target.describe(labels).get("class_counts", {}).values())
    found = [
        graph_helps(metric, results.validation[name], features_only, reach / Z_95),
        *(OF_SOME_TASKS[check](results) for check in target.presentation.diagnoses),
        training_got_going(results.curves, results.train["best_epoch"]),
        enough_validation(metric, reach, len(labels), sizes, target.presentation.plural),
    ]
    return sorted(found, key=lambda diagnosis: diagnosis.remedy is None)


def graph_helps(
    metric: Metric, model: float, features_only: float, standard_error: float
) -> Diagnosis:
    evidence = f"Validation {metric.title} is {metric.format(model)}, "
    evidence += f"against {metric.format(features_only)} on features alone."
    lead = metric.sign * (model - features_only)
    if lead > max(standard_error, metric.point(features_only)):
        return Diagnosis("The graph helps", evidence)
    return Diagnosis(
        "The graph does not help this model",
        f"{evidence} That lead is too small to count on." if lead > 0 else evidence,
        "If linked nodes tend to differ, set model.kind to sage, which keeps a node's own features "
        "apart from its neighbours'. Or let gcnpipe tune choose.",
    )


def classes_stay_apart(labels: Array, predicted: Array, classes: list[str]) -> Diagnosis:
    taken = np.bincount(predicted[predicted != labels], minlength=len(classes))
    others = len(labels) - np.bincount(labels, minlength=len(classes))
    shares = taken / np.maximum(others, 1)
    if shares.max() <= 0.5:
        evidence = "No validation node is taken for another class."
        if shares.any():
            evidence = f"Any one class claims at most {shares.max():.1%} of the other classes' "
            evidence += "validation nodes."
        return Diagnosis("Classes stay apart", evidence)
    return Diagnosis(
        "One class swallows the rest",
        f"“{shorten(classes[shares.argmax()], 60)}” is predicted for {shares.max():.0%} of the "
        "validation nodes that belong to other classes.",
        "If classes differ much in size, set train.select to balanced_accuracy. If not, the "
        "model has learnt too little: try another normalize.features.",
    )


def training_got_going(curves: Mapping[str, Array], best_epoch: int) -> Diagnosis:
    losses = curves["train_loss"]
    first, lowest = losses[0], losses[curves["epoch"] <= best_epoch].min()
    evidence = f"Training loss went from {first:.2f} to {lowest:.2f} by epoch {best_epoch:,}"
    if lowest < PLATEAU * first:
        return Diagnosis("Training left the plateau", f"{evidence}, the one kept.")
    return Diagnosis(
        "Training stopped on the plateau",
        f"{evidence}, the one kept: the model had hardly begun to learn.",
        "Raise train.patience and train.epochs, or try another train.lr or normalize.features.",
    )


def enough_validation(
    metric: Metric, reach: float, nodes: int, class_sizes: list[int], plural: str
) -> Diagnosis:
    """`reach` is half of the metric's interval. A quantity has no `class_sizes`."""
    evidence = f"{nodes:,} validation nodes measure {metric.title} "
    evidence += f"to within {metric.format_gap(reach)}."
    classes, thin = len(class_sizes), sum(size < FEW_PER_CLASS for size in class_sizes)
    if thin:
        evidence += f" Of the {classes:,} {plural}, {thin:,} {'has' if thin == 1 else 'have'} "
        evidence += f"fewer than {FEW_PER_CLASS} validation nodes."
    if nodes >= FEW_NODES and (not thin or thin < classes / 2):
        return Diagnosis("Enough validation nodes", evidence)
    return Diagnosis(
        "Too few validation nodes",
        evidence,
        "The epoch kept, the confidence and any comparison of settings rest partly on luck. "
        "Label more nodes, or give validation a larger part of the split.",
    )


OF_SOME_TASKS: dict[str, Callable[[Results[Any]], Diagnosis]] = {
    "classes_stay_apart": lambda results: classes_stay_apart(
        results.split["validation"].targets,
        results.validation_answers.predicted,
        results.target.names,
    ),
}
