"""Classification metrics. In NumPy, as importing sklearn.metrics takes longer than a Cora fit."""

from collections.abc import Callable, Container

import numpy as np

from gcnpipe.data.arrays import Array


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


# These take labels [n] and predicted classes [n].


def accuracy(labels: Array, predicted: Array) -> float:
    return np.count_nonzero(predicted == labels) / len(labels)


def balanced_accuracy(labels: Array, predicted: Array) -> float:
    table = per_class(labels, predicted, max(labels.max(), predicted.max()) + 1)
    return float(table["recall"][table["support"] > 0].mean())


def macro_f1(labels: Array, predicted: Array) -> float:
    occurring = np.union1d(labels, predicted)
    return float(per_class(labels, predicted, occurring[-1] + 1)["f1"][occurring].mean())


# These take which nodes are positive [n], and that class's probability [n].


def roc_auc(positives: Array, probability: Array) -> float:
    hits, misses = _ranked(positives, probability)
    return float(np.trapezoid(np.r_[0, hits] / hits[-1], np.r_[0, misses] / misses[-1]))


def average_precision(positives: Array, probability: Array) -> float:
    hits, misses = _ranked(positives, probability)
    return float(np.diff(hits, prepend=0) @ (hits / (hits + misses)) / hits[-1])


def _ranked(positives: Array, probability: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct threshold."""
    _, rank = np.unique(-probability, return_inverse=True)
    hits = np.bincount(rank, positives).cumsum()
    return hits, np.bincount(rank).cumsum() - hits


Metric = Callable[[Array, Array], float]
ANY_CLASSES: dict[str, Metric] = {
    "accuracy": accuracy,
    "macro_f1": macro_f1,
    "balanced_accuracy": balanced_accuracy,
}
TWO_CLASSES: dict[str, Metric] = {"roc_auc": roc_auc, "average_precision": average_precision}
METRIC_NAMES = {
    "accuracy": "accuracy",
    "macro_f1": "macro-F1",
    "balanced_accuracy": "balanced accuracy",
    "roc_auc": "ROC-AUC",
    "average_precision": "average precision",
}


def score(
    labels: Array, predicted: Array, probabilities: Array, positive: int | None
) -> dict[str, float]:
    """Every metric that is defined for these labels."""
    found = {name: metric(labels, predicted) for name, metric in ANY_CLASSES.items()}
    if positive is not None and np.ptp(labels):
        ranking = labels == positive, probabilities[:, positive]
        found |= {name: metric(*ranking) for name, metric in TWO_CLASSES.items()}
    return {name: round(float(value), 6) for name, value in found.items()}


def leading_metric(wanted: str, *measured: Container[str]) -> str:
    """`wanted`, unless that is ROC-AUC and some part holds one class alone."""
    return wanted if all(wanted in metrics for metrics in measured) else "balanced_accuracy"


def positive_class(labels: Array, classes: int) -> int | None:
    """The rarer of two classes."""
    return int(2 * np.count_nonzero(labels) <= len(labels)) if classes == 2 else None


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
