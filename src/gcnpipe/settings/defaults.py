"""The settings that suit a graph, with no search. No choice reads a test label."""

from typing import Literal

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.graph import UNLABELLED, Graph
from gcnpipe.data.matrices import Matrix, mostly_zeros
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.sections import Settings

FEW_LABELS = 100  # training labels a class; with more, consistency training adds only time
MANY_WORDS = 8  # values a node; with fewer, input dropout erases what a node is
SMALL_GRAPH = 50_000  # nodes; up to here an ensemble takes seconds


def auto_settings(features: Matrix, train: Examples, validation: Examples) -> Settings:
    """The `general` recipe, less the parts that would not help here."""
    labels, nodes = np.r_[train.labels, validation.labels], features.shape[0]
    goal = {"class_weights": class_weights(labels), "select": selection(labels)}
    start = Settings.parse({"normalize": {"features": scaling(features)}, "train": goal})
    chosen = start.following(RECIPES["general"]).as_dict()
    skewed = goal["select"] in ("balanced_accuracy", "roc_auc")  # sharpening feeds the majority
    if skewed or len(train) > FEW_LABELS * len(np.unique(train.labels)):
        chosen["train"]["consistency"] = 0
    if not mostly_zeros(features) or features.size < MANY_WORDS * nodes:
        chosen["model"]["input_dropout"] = 0
    if nodes > SMALL_GRAPH:
        chosen["train"]["runs"] = 1
    return Settings.parse(chosen)


def auto_strategy(graph: Graph) -> Literal["given", "fractions"]:
    """For `split.strategy`: the data's own split, if it has labels to train and to test on."""
    present = [] if graph.parts is None else graph.parts[0, graph.labels != UNLABELLED]
    usable = all(PART_NAMES.index(name) in present for name in ("train", "test"))
    return "given" if usable else "fractions"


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
