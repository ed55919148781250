"""Classification metrics. In NumPy, as importing sklearn.metrics takes longer than a Cora fit."""

from collections.abc import Callable

import numpy as np

from gcnpipe.core.arrays import Array


def confusion(labels: Array, predicted: Array, classes: int) -> Array:
    """Counts, with the true class down and the predicted class across."""
    cells = labels.astype(np.int64) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def per_class(labels: Array, predicted: Array, classes: int) -> dict[str, Array]:
    """Precision, recall, F1 and support; a ratio of nothing to nothing counts as zero."""
    support = np.bincount(labels, minlength=classes)
    called = np.bincount(predicted, minlength=classes)
    right = np.bincount(labels[labels == predicted], minlength=classes)
    return {
        "precision": right / np.maximum(called, 1),
        "recall": right / np.maximum(support, 1),
        "f1": 2 * right / np.maximum(support + called, 1),
        "support": support,
    }


# Each metric takes labels [n] and class probabilities [n, C].


def accuracy(labels: Array, probabilities: Array) -> float:
    return np.count_nonzero(probabilities.argmax(1) == labels) / len(labels)


def balanced_accuracy(labels: Array, probabilities: Array) -> float:
    table = per_class(labels, probabilities.argmax(1), probabilities.shape[1])
    return float(table["recall"][table["support"] > 0].mean())


def macro_f1(labels: Array, probabilities: Array) -> float:
    predicted = probabilities.argmax(1)
    table = per_class(labels, predicted, probabilities.shape[1])
    return float(table["f1"][np.union1d(labels, predicted)].mean())


def roc_auc(labels: Array, probabilities: Array) -> float:
    hits, misses = _ranked(labels, probabilities)
    return float(np.trapezoid(np.r_[0, hits] / hits[-1], np.r_[0, misses] / misses[-1]))


def average_precision(labels: Array, probabilities: Array) -> float:
    hits, misses = _ranked(labels, probabilities)
    return float(np.diff(hits, prepend=0) @ (hits / (hits + misses)) / hits[-1])


def _ranked(labels: Array, probabilities: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct threshold. Class 1 is the positive one."""
    _, rank = np.unique(-probabilities[:, 1], return_inverse=True)
    hits = np.bincount(rank, labels == 1).cumsum()
    return hits, np.bincount(rank).cumsum() - hits


Metric = Callable[[Array, Array], float]
ANY_CLASSES: dict[str, Metric] = {
    "accuracy": accuracy,
    "macro_f1": macro_f1,
    "balanced_accuracy": balanced_accuracy,
}
TWO_CLASSES: dict[str, Metric] = {"roc_auc": roc_auc, "average_precision": average_precision}


def metrics_for(labels: Array, classes: int) -> dict[str, Metric]:
    """The metrics that are defined for these labels."""
    both_present = classes == 2 and 0 < np.count_nonzero(labels) < len(labels)
    return ANY_CLASSES | TWO_CLASSES if both_present else ANY_CLASSES


def rarer(labels: Array) -> int:
    """Of two classes."""
    return int(2 * np.count_nonzero(labels) <= len(labels))


def score(labels: Array, probabilities: Array, positive: int | None = None) -> dict[str, float]:
    """Every metric that is defined. Of two classes, the rarer is positive unless one is named."""
    plain = ranked = labels, probabilities
    if (rarer(labels) if positive is None else positive) == 0:
        ranked = 1 - labels, probabilities[:, ::-1]
    return {
        name: round(float(metric(*ranked if name in TWO_CLASSES else plain)), 6)
        for name, metric in metrics_for(labels, probabilities.shape[1]).items()
    }


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
