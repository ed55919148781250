"""Calibrated probabilities, the class to predict, and conformal sets that hold the true class.

    calibrated ∝ prior · ((1 - doubt) softmax(log p / T[likeliest class]) + doubt / classes)

`doubt` stands for the errors that no confidence foresees, such as wrong labels. `prior` is a bias
for each class, which undoes class weights and any other skew of the training nodes.
"""

from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import msgspec
import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.params import Section
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import scoring
from gcnpipe.tasks.classes.decision import Goal, choose_thresholds, decide, given_thresholds
from gcnpipe.tasks.scoring import confusion, softmax
from gcnpipe.training.params import TrainParams

SAMPLE = 50_000  # nodes: enough to fix 90% coverage within about a tenth of a point
SHRINKAGE = 5  # a class's temperature stays within about 30% of the shared one, data permitting
BIAS_SHRINKAGE = 1  # and its odds within a factor of two of what the class weights imply

Fraction = Annotated[float, msgspec.Meta(gt=0, lt=1)]


class CalibrateParams(Section, frozen=True):
    section: ClassVar[str] = "calibrate"

    coverage: Fraction = 0.9
    threshold: Fraction | dict[str, Fraction] | None = None


class Calibration(msgspec.Struct, frozen=True, tag_field="format", tag=2):
    temperatures: list[float]  # by likeliest class
    doubt: float
    prior: list[float]
    thresholds: list[float]  # by class, for `decide`
    metric: str  # the one to lead with
    positive: int | None  # of two classes; format 1 did not record it
    set_threshold: float  # the least calibrated probability that puts a class in the set
    coverage: float

    @classmethod
    def fit(
        cls,
        scores: Predictions,
        validation: Examples,
        params: CalibrateParams,
        goal: Goal | None = None,
    ) -> Self:
        """With no `goal`, training is taken to have had the default settings."""
        numbers = [str(number) for number in range(scores.logits.shape[2])]
        goal = goal or Goal.of(validation, validation, numbers, TrainParams())
        part = validation.sample(SAMPLE, np.random.default_rng(0))
        labels, probabilities = part.labels, scores.probabilities(part.nodes)
        weights = _class_weights(scores, labels, probabilities.argmax(1))[labels]
        temperatures, doubt, prior = _most_likely(labels, probabilities, weights, goal)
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
            goal.metric,
            goal.positive,
            _set_threshold(truth, weights, params.coverage),
            params.coverage,
        )

    def apply(self, probabilities: Array) -> Array:
        """The model's probabilities [n, C], calibrated."""
        return _calibrate(probabilities, self.temperatures, self.doubt, self.prior)

    def decide(self, calibrated: Array) -> Array:
        """The predicted classes [n]."""
        return decide(calibrated, self.thresholds)

    def sets(self, calibrated: Array) -> Array:
        """Which classes are in each node's set [n, C]. The likeliest and the predicted are."""
        members = calibrated >= np.minimum(self.set_threshold, calibrated.max(1, keepdims=True))
        members[np.arange(len(members)), self.decide(calibrated)] = True
        return members

    def score(self, labels: Array, probabilities: Array) -> dict[str, float]:
        """The metrics of the model's uncalibrated probabilities, under this decision."""
        predicted = self.decide(self.apply(probabilities))
        positive = self.positive
        if positive is None:
            positive = scoring.positive_class(labels, len(self.prior))
        return scoring.score(labels, predicted, probabilities, positive)

    def score_runs(self, scores: Predictions, part: Examples) -> dict[str, dict[str, float]]:
        """The mean and sample standard deviation of each metric over the single runs."""
        runs = [self.score(part.labels, softmax(logits[part.nodes])) for logits in scores.logits]
        columns = {name: np.array([run[name] for run in runs]) for name in runs[0]}
        return {
            name: {"mean": round(float(v.mean()), 6), "std": round(float(v.std(ddof=1)), 6)}
            for name, v in columns.items()
        }

    def save(self, path: Path) -> None:
        write_json(path, msgspec.to_builtins(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return msgspec.convert(_migrated(read_json(path)), cls)
        except (msgspec.ValidationError, KeyError, TypeError) as error:
            raise UserError(
                f"{path} is damaged, or from another version of gcnpipe ({error}). Train again."
            ) from None


def _migrated(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no bias, and predicted the likeliest class."""
    if stored["format"] != 1:
        return stored
    classes = len(stored["temperatures"])
    even = np.full(classes, 1 / classes).tolist()
    return stored | {
        "format": 2,
        "prior": even,
        "thresholds": even,
        "metric": "accuracy",
        "positive": None,
        "set_threshold": stored["threshold"],
    }


def _calibrate(probabilities: Array, temperatures: Any, doubt: float, prior: Any) -> Array:
    calibrated = np.empty_like(probabilities)
    temperatures, prior = (np.asarray(x, probabilities.dtype) for x in (temperatures, prior))
    for rows in chunks(*probabilities.shape):
        raw = probabilities[rows]
        tempered = softmax(_log(raw) / temperatures[raw.argmax(1), None])
        shifted = prior * ((1 - doubt) * tempered + doubt / len(prior))
        calibrated[rows] = shifted / shifted.sum(1, keepdims=True)
    return calibrated


def _class_weights(scores: Predictions, labels: Array, predicted: Array) -> Array:
    """Weights [C] that give a class-balanced validation set the graph's own mix of classes.

    That mix is the one under which the model's confusions on the validation nodes would yield its
    predictions on all nodes (Lipton et al., 2018). Any other set is taken as a fair sample.
    """
    _, nodes, classes = scores.logits.shape
    counts = confusion(labels, predicted, classes)
    weights, support = np.ones(classes), counts.sum(1)
    if np.ptp(support):
        return weights
    anyone = np.random.default_rng(0).choice(nodes, min(nodes, SAMPLE), replace=False)
    overall = np.bincount(scores.probabilities(anyone).argmax(1), minlength=classes) + 1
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
    from scipy.optimize import minimize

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


def _set_threshold(truth: Array, weights: Array, coverage: float) -> float:
    """Split conformal prediction, from the probability that each node gave its true class.

    The node to come is counted among the misses. So with too few nodes to vouch for the coverage,
    the threshold is zero and every set holds every class.
    """
    order = truth.argsort(kind="stable")
    newcomer = np.average(weights, weights=weights)
    allowed = (1 - coverage) * (weights.sum() + newcomer) + 1e-9  # as 1 - 0.9 < 0.1 in floats
    misses = newcomer + np.r_[0, weights[order].cumsum()[:-1]]
    return float(truth[order][misses <= allowed].max(initial=0))


def _log(probabilities: Array) -> Array:
    return np.log(np.maximum(probabilities, np.finfo(np.float32).tiny))
