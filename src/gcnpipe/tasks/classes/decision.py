"""Which class to predict: the one whose calibrated probability is largest for its threshold.

Thresholds sum to one. With two classes, a class is thus predicted when it passes its own.
"""

from typing import NamedTuple

import numpy as np

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.tasks.formulas import threshold_for_f1

CLEAR_GAIN = 4  # standard errors; so many, as the calibration was fitted on the same nodes


class Goal(NamedTuple):
    """What training aimed at."""

    classes: list[str]
    metric: str  # the one to lead with
    positive: int | None  # of two classes
    class_weights: Array  # [C] as the loss had them


def decide(calibrated: Array, thresholds: Array | list[float]) -> Array:
    return (calibrated / np.asarray(thresholds, calibrated.dtype)).argmax(1)


def choose_thresholds(
    goal: Goal, labels: Array, calibrated: Array, weights: Array, prior: Array
) -> Array:
    """The thresholds [C] that are best for the goal, given the validation nodes' probabilities.

    Calibrated probabilities imply them. A search for the best score would follow single nodes.
    """
    if goal.metric == "average_precision":  # which, like F1, gives nothing for the common class
        cut = threshold_for_f1(calibrated[:, [goal.positive or 0]], weights)[0]
        return np.where(np.arange(2) == goal.positive, cut, 1 - cut)
    if goal.metric in ("balanced_accuracy", "roc_auc"):  # each class's share is best for those
        return np.average(calibrated, axis=0, weights=weights)
    # Thresholds at the calibration's prior give the model's own answers. Unless class weights
    # skewed them, they stand until the likeliest class is clearly right more often.
    likeliest, own = calibrated.argmax(1) == labels, decide(calibrated, prior) == labels
    gains = weights * (likeliest.astype(int) - own)
    clear = gains.sum() >= CLEAR_GAIN * np.linalg.norm(gains)
    return np.full(len(prior), 1 / len(prior)) if clear or np.ptp(goal.class_weights) else prior


def given_thresholds(given: float | dict[str, float], goal: Goal) -> Array:
    """The thresholds [C] that `calibrate.threshold` asks for."""
    classes = goal.classes
    if not isinstance(given, dict):
        if goal.positive is None:
            raise UserError(
                f"calibrate.threshold is one number, but there are {len(classes)} classes. Name "
                f"the class that it is for, as in {{{classes[0]!r}: {given}}}."
            )
        given = {classes[goal.positive]: given}
    for name in given:
        if name not in classes:
            raise UserError(f"calibrate.threshold: no class is {name!r}. {suggest(name, classes)}")
    others, rest = len(classes) - len(given), 1 - sum(given.values())
    if (rest <= 0) if others else abs(rest) > 1e-3:
        raise UserError(
            "calibrate.threshold: all classes' thresholds must sum to 1. Name fewer classes or "
            "lower their thresholds; the others share what is left."
        )
    return np.array([given[name] if name in given else rest / others for name in classes])
