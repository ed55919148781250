"""Several labels for each node: a sigmoid for each, and binary cross-entropy."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow.compute as pc
import scipy.sparse as sp
from msgspec.structs import replace
lazy import pyarrow as pa
lazy from torch import Tensor, nn

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.params import fold
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import formulas
from gcnpipe.tasks.leaks import class_leak
from gcnpipe.tasks.metrics import Metric
from gcnpipe.tasks.multilabel.calibration import Calibration, best_thresholds, logit, sigmoid
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.presentation import ConfusionWords, Followed, Groups, Outcome, Presentation
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import (
    CALIBRATION_SAMPLE,
    Answers,
    Boosting,
    Cells,
    Coverage,
    Leak,
    rounded,
)
lazy from gcnpipe.tasks.losses import BinaryCrossEntropy, sigmoid_consistency

CHECKED_LABELS = 50  # the commonest, for leaks
CALIBRATION_CELLS = 5_000_000  # nodes times labels
PRESENTATION = Presentation(
    sections=("threshold", "queue", "to_label", "labels", "swaps", "degrees"),
    diagnoses=(),
    noun="label",
    plural="labels",
    constant="label frequency",
    homophily=Metric("labels shared by links"),
    degree_metric="micro_f1",
    confusion=ConfusionWords(
        "Labels found and confused",
        "The diagonal counts the labels that were found",
        "true label, missed",
        "label wrongly given instead",
    ),
)


class MultiLabel(NamedTarget, frozen=True, kw_only=True, tag="multilabel"):
    metrics: ClassVar = ("average_precision", "micro_f1", "macro_f1")
    constant_name: ClassVar = "frequency"
    presentation: ClassVar = PRESENTATION

    calibration: Calibration | None = None

    # The labels

    def adopt(self, read: Self, targets: Array) -> Array:
        ours, theirs = self.names, read.names
        if set(ours) != set(theirs):
            ours, theirs = [*map(fold, ours)], [*map(fold, theirs)]
        if sorted(ours) != sorted(theirs):
            raise UserError(
                f"The new labels have the columns {some(read.names)}. "
                f"Give one for each of {some(self.names)}."
            )
        return targets[:, [theirs.index(name) for name in ours]]

    def counts(self, targets: Array) -> Array:
        return targets.sum(0)

    def describe(self, targets: Array) -> dict[str, Any]:
        return super().describe(targets) | {"labels_per_node": rounded(targets.sum(1).mean())}

    def in_words(self, targets: Array) -> str:
        return f"Labels, {targets.sum(1).mean():.1f} a node: {self._with_counts(targets)}"

    def likeness(self, targets: Array, one: Array, other: Array) -> Array:
        """The labels that both have, as a share of those that either has."""
        both, either = targets[one] & targets[other], targets[one] | targets[other]
        return both.sum(1) / np.maximum(either.sum(1), 1)

    def leak(self, cells: Cells, targets: Array) -> Leak | None:
        commonest = np.argsort(-self.counts(targets), kind="stable")[:CHECKED_LABELS]
        leaks = {class_leak(cells, targets[:, label].astype(np.int32)) for label in commonest}
        return min(filter(None, leaks), default=None)  # a copy comes first

    # Training

    def auto_settings(self, train: Examples, validation: Examples) -> dict[str, Any]:
        return {"class_weights": "none", "select": "average_precision", "consistency": 0}

    def encode(self, targets: Array) -> Array:
        return targets.astype(np.float32)

    def loss(self, targets: Array, balanced: bool) -> nn.Module:
        return BinaryCrossEntropy(self._odds_against(targets) if balanced else None)

    def consistency(
        self, outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
    ) -> Tensor:
        return sigmoid_consistency(outputs, teacher, temperature, confidence)

    def boosting(self, targets: Array, balanced: bool) -> Iterator[Boosting]:
        odds = self._odds_against(targets) if balanced else np.ones(self.width)
        for truth, weight in zip(targets.T, odds, strict=True):
            weights = np.where(truth, weight, 1)
            yield Boosting(
                {"objective": "binary"}, truth.astype(np.float32), weights / weights.mean()
            )

    def activate(self, outputs: Array) -> Array:
        return sigmoid(outputs)

    def deactivate(self, means: Array) -> Array:
        return logit(means).astype(np.float32)

    def ideal(self, targets: Array) -> Matrix:
        return sp.csr_array(targets, dtype=np.float32)

    def measure_outputs(self, metric: str, targets: Array, outputs: Array) -> float:
        """At the thresholds that suit the metric, as the finished model is judged."""
        return self.measure(metric, targets, replace(self, metric=metric).decide(sigmoid(outputs)))

    # Answers

    def calibrate(
        self,
        predictions: Predictions,
        train: Examples,
        validation: Examples,
        objective: Objective,
        params: CalibrateParams,
    ) -> Self:
        size = min(CALIBRATION_SAMPLE, CALIBRATION_CELLS // self.width)
        part = validation.sample(size, np.random.default_rng(0))
        shift = np.log(self._odds_against(train.targets)) * objective.balanced
        means = predictions.mean(sigmoid, part.nodes)
        metric = self.leading_metric(objective)
        calibration = Calibration.fit(means, part.targets, shift, self.names, metric, params)
        calibrated = replace(self, metric=metric, calibration=calibration)
        counts = self.counts(train.targets) + self.counts(validation.targets)
        return calibrated._queued(predictions, part, params, counts)

    def has(self, targets: Array, output: int) -> Array:
        return targets[:, output]

    def with_threshold(self, output: int, threshold: float) -> Self:
        assert self.calibration is not None
        thresholds = self.calibration.thresholds.copy()
        thresholds[output] = threshold
        return replace(self, calibration=replace(self.calibration, thresholds=thresholds))

    def decide(self, means: Array) -> Answers:
        if self.calibration is None:
            return Answers(means, means, means >= best_thresholds(means, self.metric))
        calibrated = self.calibration.apply(means)
        return Answers(means, calibrated, self.calibration.decide(calibrated))

    def columns(self, answers: Answers) -> tuple[dict[str, Any], dict[str, Any]]:
        """`confidence` is the predicted labels' mean probability, or else that of having none."""
        assert self.calibration is not None
        probabilities, predicted = answers.values, answers.predicted
        mean = (probabilities * predicted).sum(1) / np.maximum(predicted.sum(1), 1)
        leading = {
            "predicted": self._joined(predicted, probabilities),
            "confidence": np.where(predicted.any(1), mean, (1 - probabilities).prod(1)).round(6),
            "set": self._joined(self.calibration.sets(probabilities), probabilities),
        }
        return leading, self._probability_columns(probabilities)

    def label_cells(self, targets: Array) -> pa.Array:
        cells = self._joined(targets, targets.astype(np.int8))
        return pc.if_else(targets.any(1), cells, "[]")  # a blank would mean unknown

    def as_labels(self, predicted: Array, label_type: str) -> Array:
        return predicted[:, self.typed_names(label_type)[1]].astype(np.int64)

    def cell_type(self, label_type: str) -> str:
        return "string"

    # Judging

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        """The means over labels leave out those that are neither true nor predicted anywhere."""
        if metric == "average_precision":
            present = np.flatnonzero(targets.any(0))
            each = [formulas.average_precision(targets[:, n], answers.means[:, n]) for n in present]
            return float(np.mean(each or 0))
        right, called, support = _tally(targets, answers.predicted)
        if metric == "micro_f1":
            return float(2 * right.sum() / max(called.sum() + support.sum(), 1))
        f1 = formulas.precision_and_recall(right, called, support)["f1"]
        return float(f1.sum() / max(np.count_nonzero(called + support), 1))

    def effective_nodes(self, metric: str, value: float, targets: Array) -> float:
        """A mean over labels is as sure as its rare ones allow, and nodes share their labels."""
        sizes = self.counts(targets)[targets.any(0)]
        return min(float(len(sizes) ** 2 / (1 / sizes).sum()), len(targets)) if len(sizes) else 1

    def covered(self, targets: Array, answers: Answers) -> Coverage:
        assert self.calibration is not None
        held = self.calibration.sets(answers.values)[targets]
        return Coverage.of(self.coverage, held, int(targets.any(1).sum()))

    def details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        assert self.calibration is not None
        sets = self.calibration.sets(answers.values)
        reliability = Reliability.of(targets, answers.values)
        table = formulas.precision_and_recall(*_tally(targets, answers.predicted))
        return {
            "calibration_error": rounded(reliability.error),
            "coverage": rounded(self.covered(targets, answers).share),
            "mean_set_size": rounded(sets.sum(1).mean()),
            **self._queue_details(targets, answers),
            "per_class": self._per_class(table, reliability, self.calibration.thresholds),
        }

    def details_in_words(self, details: dict[str, Any]) -> list[str]:
        micro, macro = details["micro_f1"], details["macro_f1"]
        first = f"For the predicted labels, micro-F1 is {micro:.1%} and macro-F1 {macro:.1%}."
        return [first, *self._queue_in_words(details)]

    def confusion(self, targets: Array, answers: Answers) -> tuple[Array, list[str]]:
        """The diagonal holds the hits. Off it, one label was missed and another wrongly given."""
        missed, extra = targets & ~answers.predicted, answers.predicted & ~targets
        swaps = sp.csr_array(missed.T, dtype=np.int64) @ sp.csr_array(extra, dtype=np.int64)
        return swaps.toarray() + np.diag((targets & answers.predicted).sum(0)), self.names

    # Showing

    @property
    def coverage(self) -> float:
        assert self.calibration is not None
        return self.calibration.coverage

    def outcome(self, targets: Array, answers: Answers, plural: str) -> Outcome:
        return self._found(
            targets, answers.predicted, "labels", f"on {len(targets):,} test {plural}"
        )

    def uncertainty(self, means: Array) -> Array:
        return 1 - abs(2 * means - 1).min(1)

    def captions(self, answers: Answers) -> list[str]:
        cells = self._joined(answers.predicted, answers.values).to_pylist()
        return [cell or "no label" for cell in cells]

    def groups(self, answers: Answers) -> Groups:
        return Groups("likeliest label", self.names, answers.values.argmax(1))

    def followed(self, answers: Answers) -> list[Followed]:
        """Each predicted label, the likeliest first. If there is none, the likeliest."""
        order = np.argsort(-answers.values[0], kind="stable").tolist()
        found = [Followed(n, f"has {self.names[n]},") for n in order if answers.predicted[0, n]]
        return found or [Followed(order[0], f"has no label; likeliest is {self.names[order[0]]},")]

    def _odds_against(self, targets: Array) -> Array:
        positives = self.counts(targets)
        return np.maximum(len(targets) - positives, 1) / np.maximum(positives, 1)


def _tally(targets: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """For each label: how often it is predicted rightly, is predicted, and is true."""
    return (targets & predicted).sum(0), predicted.sum(0), targets.sum(0)
