"""Calibrated probabilities, the class to predict, and conformal sets that hold the true class.

    calibrated ∝ prior · ((1 - doubt) softmax(log p / T[likeliest class]) + doubt / classes)

`doubt` stands for the errors that no confidence foresees, such as wrong labels. `prior` is a bias
for each class, which undoes class weights and any other skew of the training nodes.
"""

from typing import Any, Self

import msgspec
import numpy as np
lazy from scipy.optimize import minimize

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.classes.decision import Goal, choose_thresholds, decide, given_thresholds
from gcnpipe.tasks.conformal import conformal_floor
from gcnpipe.tasks.formulas import confusion
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.target import CALIBRATION_SAMPLE

FIT_NODES = 5000  # plenty for two numbers a class,
FIT_CELLS = 250_000, 1_000_000  # within these bounds on nodes times classes
SHRINKAGE = 5  # a class's temperature stays within about 30% of the shared one, data permitting
BIAS_SHRINKAGE = 1  # and its odds within a factor of two of what the class weights imply


class Calibration(msgspec.Struct, frozen=True):
    temperatures: list[float]  # by likeliest class
    doubt: float
    prior: list[float]
    thresholds: list[float]  # by class, for `decide`
    set_threshold: float  # the least calibrated probability that puts a class in the set
    coverage: float
    strict: int | None = None  # a class that its own threshold alone decides on

    @classmethod
    def fit(
        cls, predictions: Predictions, validation: Examples, params: CalibrateParams, goal: Goal
    ) -> Self:
        if not len(validation):
            return cls._neutral(params, goal)
        part = validation.sample(CALIBRATION_SAMPLE, np.random.default_rng(0))
        labels, probabilities = part.targets, predictions.mean(softmax, part.nodes)
        weights = graph_weights(predictions, labels, probabilities.argmax(1))[labels]
        most = np.clip(FIT_NODES, *np.array(FIT_CELLS) // len(goal.classes))
        few = slice(None, None, 1 + len(labels) // max(most, 1))
        temperatures, doubt, prior = _most_likely(
            labels[few], probabilities[few], weights[few], goal
        )
        calibrated = _calibrate(probabilities, temperatures, doubt, prior)
        if params.threshold is None:
            thresholds = choose_thresholds(goal, labels, calibrated, weights, prior)
        else:
            thresholds = given_thresholds(params.threshold, goal)
        truth = _held_out_truth(labels, calibrated, weights)
        return cls(
            temperatures.tolist(),
            doubt,
            prior.tolist(),
            thresholds.tolist(),
            max(conformal_floor(truth, params.coverage, weights), 0),
            params.coverage,
        )

    @classmethod
    def _neutral(cls, params: CalibrateParams, goal: Goal) -> Self:
        """The model's own probabilities, and sets that hold every class."""
        classes = len(goal.classes)
        even = np.full(classes, 1 / classes)
        thresholds = even if params.threshold is None else given_thresholds(params.threshold, goal)
        return cls([1.0] * classes, 0.0, even.tolist(), thresholds.tolist(), 0.0, params.coverage)

    def apply(self, probabilities: Array) -> Array:
        """The model's probabilities [n, C], calibrated."""
        return _calibrate(probabilities, self.temperatures, self.doubt, self.prior)

    def decide(self, calibrated: Array) -> Array:
        """The predicted classes [n]."""
        if self.strict is None:
            return decide(calibrated, self.thresholds)
        others = np.delete(np.arange(len(self.thresholds)), self.strict)
        second = others[decide(calibrated[:, others], np.take(self.thresholds, others))]
        passes = calibrated[:, self.strict] >= np.float32(self.thresholds[self.strict])
        return np.where(passes, self.strict, second)

    def with_threshold(self, output: int, threshold: float) -> Self:
        """The other classes share the rest, in the proportions that they had."""
        thresholds = np.array(self.thresholds)
        thresholds *= max(1 - threshold, 1e-9) / np.delete(thresholds, output).sum()
        thresholds[output] = threshold
        return msgspec.structs.replace(self, thresholds=thresholds.tolist(), strict=output)

    def sets(self, calibrated: Array) -> Array:
        """Which classes are in each node's set [n, C]. The likeliest and the predicted are."""
        members = calibrated >= np.minimum(self.set_threshold, calibrated.max(1, keepdims=True))
        members[np.arange(len(members)), self.decide(calibrated)] = True
        return members


def from_format_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no bias, and predicted the likeliest class."""
    classes = len(stored["temperatures"])
    even = np.full(classes, 1 / classes).tolist()
    return stored | {"prior": even, "thresholds": even, "set_threshold": stored["threshold"]}


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def _calibrate(probabilities: Array, temperatures: Any, doubt: float, prior: Any) -> Array:
    calibrated = np.empty_like(probabilities)
    temperatures, prior = (np.asarray(x, probabilities.dtype) for x in (temperatures, prior))
    for rows in chunks(*probabilities.shape):
        raw = probabilities[rows]
        tempered = softmax(_log(raw) / temperatures[raw.argmax(1), None])
        shifted = prior * ((1 - doubt) * tempered + doubt / len(prior))
        calibrated[rows] = shifted / shifted.sum(1, keepdims=True)
    return calibrated


def graph_weights(predictions: Predictions, labels: Array, predicted: Array) -> Array:
    """Weights [C] that give a class-balanced validation set the graph's own mix of classes.

    That mix is the one under which the model's confusions on the validation nodes would yield its
    predictions on all nodes (Lipton et al., 2018). Any other set is taken as a fair sample.
    """
    _, nodes, classes = predictions.outputs.shape
    counts = confusion(labels, predicted, classes)
    weights, support = np.ones(classes), counts.sum(1)
    if np.ptp(support):
        return weights
    anyone = np.random.default_rng(0).choice(nodes, min(nodes, CALIBRATION_SAMPLE), replace=False)
    overall = np.bincount(predictions.mean(softmax, anyone).argmax(1), minlength=classes) + 1
    for _ in range(10):  # EM, stopped before it fits the noise in so few counts
        weights *= counts @ (overall / (weights @ counts + 1e-12)) / support
    return weights / weights.mean()


def _most_likely(
    labels: Array, probabilities: Array, weights: Array, goal: Goal
) -> tuple[Array, float, Array]:
    """The temperatures, doubt and prior that best explain the labels.

    Penalties keep a few nodes from teaching much: temperatures near one and near each other, a
    bias near the one that the class weights imply, and one imagined error that only doubt explains.
    """
    logits, classes = _log(probabilities).astype(np.float64), probabilities.shape[1]
    likeliest, truth = probabilities.argmax(1), (np.arange(len(labels)), labels)

    def unpack(x: Array) -> tuple[Array, float, Array]:
        log_doubt, shared, (own, bias) = x[0], x[1], x[2:].reshape(2, classes)
        return (
            np.exp(shared + own),
            float(np.exp(log_doubt)),
            softmax(bias - np.log(goal.class_weights)),
        )

    def loss_and_gradient(x: Array) -> tuple[float, Array]:
        temperatures, doubt, prior = unpack(x)
        scaled = logits / temperatures[likeliest, None]
        tempered = softmax(scaled)
        mixed = (1 - doubt) * tempered + doubt / classes
        calibrated = prior * mixed / (mixed @ prior)[:, None]
        loss = -weights @ np.log(calibrated[truth])

        by_logit = weights[:, None] * calibrated  # the gradient for log(prior · mixed)
        by_logit[truth] -= weights
        by_mixed = by_logit / mixed
        by_doubt = doubt * np.sum(by_mixed * (1 / classes - tempered))
        slopes = tempered * ((tempered * scaled).sum(1, keepdims=True) - scaled)
        by_own = (1 - doubt) * np.bincount(likeliest, (by_mixed * slopes).sum(1), classes)
        gradient = np.r_[by_doubt - 1, by_own.sum(), by_own, by_logit.sum(0)]
        return loss - x[0] + penalties @ x**2, gradient + 2 * penalties * x

    penalties = np.r_[0, 1, np.repeat([SHRINKAGE, BIAS_SHRINKAGE], classes)]
    start = np.r_[np.log(0.01), np.zeros(1 + 2 * classes)]
    bounds = [np.log([1e-6, 0.5]), *[(-4, 4)] * (1 + classes), *[(-20, 20)] * classes]
    found = minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"maxiter": 100})
    return unpack(found.x)


def _held_out_truth(labels: Array, calibrated: Array, weights: Array) -> Array:
    """Each node's probability of its true class, had the bias been fitted without that node.

    One Newton step undoes its pull. Otherwise the sets from a few nodes would be too small.
    """
    truth = np.arange(len(labels)), labels
    pull = weights[:, None] * calibrated
    pull[truth] -= weights
    curvature = weights @ (calibrated * (1 - calibrated)) + 2 * BIAS_SHRINKAGE
    return softmax(_log(calibrated) + pull / curvature)[truth]


def _log(probabilities: Array) -> Array:
    return np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
