"""The metrics' formulas, in NumPy: importing sklearn.metrics takes longer than a Cora fit."""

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
    return precision_and_recall(right, called, support)


def precision_and_recall(right: Array, called: Array, support: Array) -> dict[str, Array]:
    """From how often each class or label is predicted rightly, is predicted, and is true."""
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
    """The mean, over the positives, of the precision among the nodes that rank as high."""
    everyone, wanted = np.sort(probability), np.sort(probability[positives.astype(bool)])
    hits = len(wanted) - wanted.searchsorted(wanted)
    called = len(everyone) - everyone.searchsorted(wanted)
    return float((hits / called).mean())


def threshold_for_f1(calibrated: Array, weights: Array | None = None) -> Array:
    """Half of each column's best F1 (Lipton et al., 2014), as the probabilities [n, L] expect it.

    The F1 that the validation labels happen to give would follow single nodes.
    """
    if weights is None:
        hits = np.sort(calibrated, axis=0)[::-1].cumsum(0)
        called = np.arange(1, len(calibrated) + 1)[:, None]
    else:
        order = np.argsort(-calibrated, axis=0, kind="stable")
        hits = (weights[order] * np.take_along_axis(calibrated, order, 0)).cumsum(0)
        called = weights[order].cumsum(0)
    return (hits / (called + hits[-1])).max(0)


def _ranked(positives: Array, probability: Array) -> tuple[Array, Array]:
    """True and false positives at each distinct threshold."""
    _, rank = np.unique(-probability, return_inverse=True)
    hits = np.bincount(rank, positives).cumsum()
    return hits, np.bincount(rank).cumsum() - hits


# These take true numbers [n] and predicted ones [n].


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((truth - predicted) ** 2)))


def mae(truth: Array, predicted: Array) -> float:
    return float(np.mean(abs(truth - predicted)))


def r2(truth: Array, predicted: Array) -> float:
    """The share of the variance that is explained. Always answering the mean gives zero."""
    return float(1 - rmse(truth, predicted) ** 2 / truth.var()) if np.ptp(truth) else 0.0
