"""Honest confidence: calibrated probabilities, and conformal sets that hold the true class.

    calibrated = (1 - doubt) softmax(log p / T[predicted class]) + doubt / classes

Neither step reorders a node's classes. `doubt` stands for the errors that no confidence foresees,
such as wrong labels. A temperature for each predicted class counters the skew of class weights.
"""

from pathlib import Path
from typing import Annotated, ClassVar, Self

import msgspec
import numpy as np

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.params import Section
from gcnpipe.core.scoring import confusion, softmax
from gcnpipe.graph.part import Part
from gcnpipe.training.scores import Scores

SAMPLE = 50_000  # nodes: enough to fix 90% coverage within about a tenth of a point
TEMPERATURES = np.geomspace(1 / 50, 50, 101)
DOUBTS = np.geomspace(1e-6, 0.5, 30)
SHRINKAGE = 5  # a class's temperature stays within about 30% of the shared one, data permitting


class CalibrateParams(Section, frozen=True):
    section: ClassVar[str] = "calibrate"

    coverage: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.9


class Calibration(msgspec.Struct, frozen=True, tag_field="format", tag=1):
    temperatures: list[float]  # by predicted class
    doubt: float
    threshold: float  # the least calibrated probability that puts a class in the set
    coverage: float

    @classmethod
    def fit(cls, scores: Scores, validation: Part, params: CalibrateParams) -> Self:
        part = validation.sample(SAMPLE, np.random.default_rng(0))
        labels, probabilities = part.labels, scores.probabilities(part.nodes)
        weights = _class_weights(scores, labels, probabilities.argmax(1))[labels]
        temperatures, doubt = _most_likely(labels, probabilities, weights)
        calibrated = cls(temperatures, doubt, 0.0, params.coverage).apply(probabilities)
        truth = calibrated[np.arange(len(labels)), labels]
        return cls(
            temperatures, doubt, _threshold(truth, weights, params.coverage), params.coverage
        )

    def apply(self, probabilities: Array) -> Array:
        """Calibrated probabilities [n, C], with the same most likely class."""
        predicted = probabilities.argmax(1)
        temperature = np.array(self.temperatures, probabilities.dtype)[predicted, None]
        tempered = softmax(_log(probabilities) / temperature)
        calibrated = (1 - self.doubt) * tempered + self.doubt / len(self.temperatures)
        # Rounding can turn a narrow lead into a tie.
        calibrated[np.arange(len(predicted)), predicted] = np.nextafter(calibrated.max(1), 1)
        return calibrated

    def sets(self, calibrated: Array) -> Array:
        """Which classes are in each node's set [n, C]. The predicted class always is."""
        return calibrated >= np.minimum(self.threshold, calibrated.max(1, keepdims=True))

    def save(self, path: Path) -> None:
        write_json(path, msgspec.to_builtins(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return msgspec.convert(read_json(path), cls)
        except msgspec.ValidationError as error:
            raise UserError(
                f"{path} is damaged, or from another version of gcnpipe ({error}). Train again."
            ) from None


def _class_weights(scores: Scores, labels: Array, predicted: Array) -> Array:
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


def _most_likely(labels: Array, probabilities: Array, weights: Array) -> tuple[list[float], float]:
    """The temperatures and doubt that best explain the labels, by a search that cannot diverge."""
    logits, classes = _log(probabilities), probabilities.shape[1]
    rows = np.arange(len(labels))
    truth = np.array([softmax(logits / t)[rows, labels] for t in TEMPERATURES.tolist()])  # [T, n]

    def losses(doubt: float) -> Array:
        return -np.log((1 - doubt) * truth + doubt / classes)

    # Two priors keep a few nodes, all predicted right, from teaching certainty: a temperature
    # near one, and one imagined error that only doubt explains.
    distance = np.log(TEMPERATURES)
    totals = np.array([losses(d) @ weights + distance**2 - np.log(d) for d in DOUBTS.tolist()])
    row, shared = np.unravel_index(totals.argmin(), totals.shape)
    doubt, predicted = float(DOUBTS[row]), probabilities.argmax(1)

    by_class = np.array([np.bincount(predicted, loss * weights, classes) for loss in losses(doubt)])
    by_class += SHRINKAGE * (distance - distance[shared])[:, None] ** 2
    return TEMPERATURES[by_class.argmin(0)].tolist(), doubt


def _threshold(truth: Array, weights: Array, coverage: float) -> float:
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
