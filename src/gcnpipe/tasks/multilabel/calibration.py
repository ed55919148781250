"""Calibrated probabilities for each label, and the threshold from which it is predicted.

calibrated = sigmoid(slope · logit + bias), with a slope and a bias for each label (Platt, 1999)
"""

from typing import Self

import msgspec
import numpy as np
lazy from scipy.optimize import minimize

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.tasks.conformal import conformal_floor
from gcnpipe.tasks.formulas import threshold_for_f1
from gcnpipe.tasks.params import CalibrateParams

SLOPE_SHRINKAGE = 5  # a label's slope stays near the shared one, data permitting
BIAS_SHRINKAGE = 0.2


class Calibration(msgspec.Struct, frozen=True):
    slopes: list[float]
    biases: list[float]
    thresholds: list[float]
    set_threshold: float  # the least probability that puts a label in the set
    coverage: float  # the share of the true labels that the sets should hold

    @classmethod
    def fit(
        cls,
        means: Array,
        truth: Array,
        shift: Array,
        names: list[str],
        metric: str,
        params: CalibrateParams,
    ) -> Self:
        """From the validation nodes. `shift` [L] is what class weights added to each logit."""
        if not len(truth):  # the model's own probabilities, and sets that hold every label
            halves = _overridden(np.full(len(names), 0.5), names, params.threshold)
            return cls([1.0] * len(names), (-shift).tolist(), halves.tolist(), 0.0, params.coverage)
        slopes, biases = _fit_platt(logit(means) - shift, truth)
        biases -= slopes * shift
        calibrated = sigmoid(slopes * logit(means) + biases)
        thresholds = _overridden(best_thresholds(calibrated, metric), names, params.threshold)
        floor = max(conformal_floor(_held_out(calibrated, truth)[truth], params.coverage), 0)
        return cls(slopes.tolist(), biases.tolist(), thresholds.tolist(), floor, params.coverage)

    def apply(self, means: Array) -> Array:
        return sigmoid(np.array(self.slopes) * logit(means) + self.biases).astype(np.float32)

    def decide(self, calibrated: Array) -> Array:
        return calibrated >= np.array(self.thresholds, np.float32)

    def sets(self, calibrated: Array) -> Array:
        """The labels that cannot be ruled out [n, L]. The predicted ones are among them."""
        return (calibrated >= np.float32(self.set_threshold)) | self.decide(calibrated)


def sigmoid(logits: Array) -> Array:
    return np.exp(-np.logaddexp(0, -logits))


def logit(probabilities: Array) -> Array:
    clipped = probabilities.astype(np.float64).clip(1e-12, 1 - 1e-7)
    return np.log(clipped) - np.log1p(-clipped)


def _fit_platt(logits: Array, truth: Array) -> tuple[Array, Array]:
    """Slopes and biases [L]. Penalties keep a label's few positives from teaching much."""
    labels, centres = logits.shape[1], logits.mean(0)
    centred = logits - centres  # so that a slope moves no label's overall rate

    def unpack(x: Array) -> tuple[Array, Array]:
        return np.exp(x[0] + x[1 : 1 + labels]), x[1 + labels :] + centres

    def loss_and_gradient(x: Array) -> tuple[float, Array]:
        slopes, levels = unpack(x)
        shifted = slopes * centred + levels
        errors = sigmoid(shifted) - truth
        by_slope = slopes * (errors * centred).sum(0)
        loss = np.logaddexp(0, shifted).sum() - shifted[truth].sum()
        gradient = np.r_[by_slope.sum(), by_slope, errors.sum(0)]
        return loss + penalties @ x**2, gradient + 2 * penalties * x

    penalties = np.r_[1, np.repeat([SLOPE_SHRINKAGE, BIAS_SHRINKAGE], labels)]
    bounds = [(-4, 4)] * (1 + labels) + [(-20, 20)] * labels
    start = np.zeros(1 + 2 * labels)
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"maxiter": 100})
    slopes, levels = unpack(found.x)
    return slopes, levels - slopes * centres


def _held_out(calibrated: Array, truth: Array) -> Array:
    """Each probability as if its node had had no say in the label's bias: one Newton step back.

    A rare label's bias follows its few positives, which would make the sets too small.
    """
    curvature = (calibrated * (1 - calibrated)).sum(0) + 2 * BIAS_SHRINKAGE
    return sigmoid(logit(calibrated) + (calibrated - truth) / curvature)


def best_thresholds(probabilities: Array, metric: str | None) -> Array:
    """[L] Each label's own for macro-F1. Else one for all, so that no label is given on a hunch."""
    if metric == "macro_f1":
        return threshold_for_f1(probabilities)
    return threshold_for_f1(probabilities.reshape(-1, 1)).repeat(probabilities.shape[1])


def _overridden(chosen: Array, names: list[str], given: float | dict[str, float] | None) -> Array:
    """`calibrate.threshold` is one number for all labels, or names some of them."""
    if not isinstance(given, dict):
        return chosen if given is None else np.full(len(names), given)
    for name in given:
        if name not in names:
            raise UserError(f"calibrate.threshold: no label is {name!r}. {suggest(name, names)}")
    return np.array([given.get(name, own) for name, own in zip(names, chosen, strict=True)])
