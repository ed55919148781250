"""The settings that suit a graph's features and classes."""

from typing import Literal

import numpy as np

from gcnpipe.core.arrays import Array
from gcnpipe.core.matrices import Matrix
from gcnpipe.preprocessing.blocks import mostly_zeros


def scaling(features: Matrix) -> Literal["unit", "none"]:
    """For `normalize.features`. A bag of words' length says little; a measurement's size does."""
    return "unit" if mostly_zeros(features) and features.min() >= 0 else "none"


def class_weights(labels: Array) -> Literal["balanced", "none"]:
    """For `train.class_weights`. Weights cost accuracy, so they wait for a class to be drowned."""
    sizes = np.bincount(labels)
    learnable = sizes[sizes >= 5]  # weighting a class of two or three nodes only adds noise
    dominant = sizes.max() > 5 * (len(labels) - sizes.max())
    return "balanced" if dominant or (sizes.max() > 50 * learnable).any() else "none"


def selection(labels: Array) -> Literal["loss", "accuracy", "balanced_accuracy", "roc_auc"]:
    """For `train.select`, from the train and validation labels."""
    sizes = np.bincount(labels)
    if class_weights(labels) == "balanced":
        return "balanced_accuracy"
    if len(sizes) == 2 and sizes.max() > 2 * sizes.min():  # accuracy may never leave the majority
        return "roc_auc"
    return "accuracy" if len(labels) >= 500 else "loss"  # on few nodes, accuracy moves in jumps
