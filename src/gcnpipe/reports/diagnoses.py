"""Common faults in plain words. No check reads a test label, so it is safe to act on them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.reports.plots import shorten
from gcnpipe.tasks.formulas import METRIC_NAMES
from gcnpipe.tasks.intervals import interval

FEW_NODES = 100  # below this, accuracy is uncertain by some ten points
FEW_PER_CLASS = 5
PLATEAU = 0.9  # of the first epoch's loss


@dataclass(frozen=True)
class Diagnosis:
    title: str
    evidence: str
    remedy: str | None = None  # None when all is well


def graph_helps(model: float, features_only: float, metric: str, nodes: float) -> Diagnosis:
    evidence = f"Validation {metric} is {model:.1%}, against {features_only:.1%} on features alone."
    standard_error = np.sqrt(model * (1 - model) / nodes)
    if model - features_only > max(standard_error, 0.01):
        return Diagnosis("The graph helps", evidence)
    return Diagnosis(
        "The graph does not help this model",
        evidence,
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


def enough_validation(labels: Array, metric: str, value: float, classes: int) -> Diagnosis:
    ends = interval(metric, value, labels)
    reach = 100 * (ends["high"] - ends["low"]) / 2
    evidence = f"{len(labels):,} validation nodes measure {METRIC_NAMES[metric]} "
    evidence += f"to within {reach:.1f} points."
    thin = np.count_nonzero(np.bincount(labels, minlength=classes) < FEW_PER_CLASS)
    if thin:
        evidence += f" Of the {classes:,} classes, {thin:,} {'has' if thin == 1 else 'have'} "
        evidence += f"fewer than {FEW_PER_CLASS} validation nodes."
    if len(labels) >= FEW_NODES and thin < classes / 2:
        return Diagnosis("Enough validation nodes", evidence)
    return Diagnosis(
        "Too few validation nodes",
        evidence,
        "The epoch kept, the confidence and any comparison of settings rest partly on luck. "
        "Label more nodes, or give validation a larger part of the split.",
    )
