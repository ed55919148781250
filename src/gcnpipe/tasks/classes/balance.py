"""What unequal classes ask of training, and how much they blur a metric."""

from typing import Any

import numpy as np

from gcnpipe.data.arrays import Array

FEW_LABELS = 100  # training labels a class; with more, consistency training adds only time


def settings_for(train: Array, validation: Array, classes: int) -> dict[str, Any]:
    """Keys of the `train` section, from the labels of these two parts."""
    sizes = np.bincount(np.r_[train, validation])
    balanced = _is_drowned(sizes)
    if balanced:
        select = "balanced_accuracy"
    elif len(sizes) == classes == 2 and sizes.max() > 2 * sizes.min():
        select = "roc_auc"  # accuracy may never leave the majority
    else:
        select = "accuracy" if sizes.sum() >= 500 else "loss"  # on few nodes, it moves in jumps
    settings = {"class_weights": "balanced" if balanced else "none", "select": select}
    skewed = select in ("balanced_accuracy", "roc_auc")  # sharpening would feed the majority
    if skewed or len(train) > FEW_LABELS * len(np.unique(train)):
        return settings | {"consistency": 0}
    return settings


def class_weights(labels: Array, classes: int, balanced: bool) -> Array:
    sizes = np.bincount(labels, minlength=classes)
    return 1 / np.maximum(sizes, 1) if balanced else np.ones(classes)


def effective_nodes(metric: str, value: float, labels: Array) -> float:
    """The n for which value (1 - value) / n is the metric's variance. A rare class lowers it."""
    if metric == "accuracy":
        return len(labels)
    sizes = np.unique(labels, return_counts=True)[1]
    if metric == "roc_auc":  # Hanley and McNeil (1982)
        few, many = np.sort(sizes).tolist()
        shared = (many - 1) * value / (1 + value) + (few - 1) * (1 - value) / (2 - value)
        return float(few * many / (1 + shared))
    if metric == "average_precision":  # a mean over the positives (Boyd et al., 2013)
        return float(sizes.min())
    return float(len(sizes) ** 2 / (1 / sizes).sum())  # a mean over the classes


def _is_drowned(sizes: Array) -> bool:
    """Class weights cost accuracy, so they wait until a class is far outnumbered."""
    learnable = sizes[sizes >= 5]  # weighting a class of two or three nodes only adds noise
    dominant = sizes.max() > 5 * (sizes.sum() - sizes.max())
    return bool(dominant or (sizes.max() > 50 * learnable).any())
