"""One class for each node: a softmax, and cross-entropy."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp
from msgspec.structs import replace
lazy from torch import Tensor, nn

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import formulas
from gcnpipe.tasks.classes import balance
from gcnpipe.tasks.classes.calibration import Calibration, graph_weights, softmax
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.intervals import Z_95, wilson_interval
from gcnpipe.tasks.leaks import class_leak
from gcnpipe.tasks.metrics import METRICS, Metric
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
lazy from gcnpipe.tasks.losses import cross_entropy, softmax_consistency

OF_PREDICTED = {
    "accuracy": formulas.accuracy,
    "macro_f1": formulas.macro_f1,
    "balanced_accuracy": formulas.balanced_accuracy,
}
OF_RANKING = {"roc_auc": formulas.roc_auc, "average_precision": formulas.average_precision}
GOOD_ACCURACY = 0.7  # below it, the report says first how often the model is wrong
PRESENTATION = Presentation(
    sections=("threshold", "queue", "to_label", "suspects", "classes", "mistakes", "degrees"),
    diagnoses=("classes_stay_apart",),
    noun="class",
    plural="classes",
    constant="majority class",
    homophily=Metric("same-class links"),
    degree_metric="accuracy",
    confusion=ConfusionWords(
        "Confusion matrix",
        "Darker cells hold more of their row's nodes",
        "true class",
        "predicted class",
    ),
)


class Classes(NamedTarget, frozen=True, kw_only=True, tag="classification"):
    metrics: ClassVar = (*OF_PREDICTED, *OF_RANKING)
    constant_name: ClassVar = "majority"
    presentation: ClassVar = PRESENTATION
    is_one_class: ClassVar = True

    positive: int | None = None  # the rarer of two classes
    calibration: Calibration | None = None

    # The labels

    def counts(self, targets: Array) -> Array:
        return np.bincount(targets, minlength=self.width)

    def strata(self, targets: Array) -> Array:
        return targets

    def in_words(self, targets: Array) -> str:
        return f"Classes: {self._with_counts(targets)}"

    def likeness(self, targets: Array, one: Array, other: Array) -> Array:
        return targets[one] == targets[other]

    def leak(self, cells: Cells, targets: Array) -> Leak | None:
        return class_leak(cells, targets)

    # Training

    def fit(self, train: Examples, validation: Examples) -> Self:
        return replace(self, positive=self._rarer((train | validation).targets))

    def auto_settings(self, train: Examples, validation: Examples) -> dict[str, Any]:
        return balance.settings_for(train.targets, validation.targets, self.width)

    def check(self, objective: Objective) -> None:
        super().check(objective)
        if (select := objective.select) in OF_RANKING and self.width != 2:
            raise UserError(
                f"train.select: {select} needs two classes, and there are {self.width}. "
                "Use balanced_accuracy."
            )

    def encode(self, targets: Array) -> Array:
        return targets.astype(np.int64)

    def loss(self, targets: Array, balanced: bool) -> nn.Module:
        return cross_entropy(balance.class_weights(targets, self.width, True) if balanced else None)

    def consistency(
        self, outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
    ) -> Tensor:
        return softmax_consistency(outputs, teacher, temperature, confidence)

    def boosting(self, targets: Array, balanced: bool) -> Iterator[Boosting]:
        weights = balance.class_weights(targets, self.width, balanced)[targets]
        several = {"objective": "multiclass", "num_class": self.width}
        params = {"objective": "binary"} if self.width == 2 else several
        yield Boosting(params, targets, weights / weights.mean())

    def activate(self, outputs: Array) -> Array:
        return softmax(outputs)

    def deactivate(self, means: Array) -> Array:
        return np.log(np.maximum(means, 1e-30))

    def ideal(self, targets: Array) -> Matrix:
        ones, rows = np.ones(len(targets), np.float32), np.arange(len(targets) + 1)
        return sp.csr_array((ones, targets, rows), (len(targets), self.width))

    def measure_outputs(self, metric: str, targets: Array, outputs: Array) -> float:
        if metric in OF_PREDICTED:  # the softmax would change no class
            return OF_PREDICTED[metric](targets, outputs.argmax(1))
        return super().measure_outputs(metric, targets, outputs)

    # Answers

    def calibrate(
        self,
        predictions: Predictions,
        train: Examples,
        validation: Examples,
        objective: Objective,
        params: CalibrateParams,
    ) -> Self:
        weights = balance.class_weights(train.targets, self.width, objective.balanced)
        # Calibration reads the graph's mix of classes, in which other tables' nodes have no part.
        predictions = Predictions(predictions.outputs[:, : self.subjects], predictions.embeddings)
        goal = Goal(self.names, self.leading_metric(objective), self.positive, weights)
        calibration = Calibration.fit(predictions, validation, params, goal)
        calibrated = replace(self, metric=goal.metric, calibration=calibration)
        part = validation.sample(CALIBRATION_SAMPLE, np.random.default_rng(0))
        counts = self.counts(train.targets) + self.counts(validation.targets)
        return calibrated._queued(predictions, part, params, counts, self.positive)

    def has(self, targets: Array, output: int) -> Array:
        return targets == output

    def raw_score(self, means: Array, output: int) -> Array:
        """The odds, which still tell nodes apart where the probability has rounded to one."""
        against = means.sum(1, np.float64, where=np.arange(self.width) != output)
        return means[:, output] / np.maximum(against, 1e-100)

    def with_threshold(self, output: int, threshold: float) -> Self:
        assert self.calibration is not None
        return replace(self, calibration=self.calibration.with_threshold(output, threshold))

    def sample_weights(self, predictions: Predictions, validation: Examples) -> Array:
        labels = validation.targets
        likeliest = predictions.mean(softmax, validation.nodes).argmax(1)
        return graph_weights(predictions, labels, likeliest)[labels]

    def leading_metric(self, objective: Objective) -> str:
        if objective.select == "loss" and objective.balanced:
            return "balanced_accuracy"
        return super().leading_metric(objective)

    def decide(self, means: Array) -> Answers:
        if self.calibration is None:
            return Answers(means, means, means.argmax(1))
        calibrated = self.calibration.apply(means)
        return Answers(means, calibrated, self.calibration.decide(calibrated))

    def columns(self, answers: Answers) -> tuple[dict[str, Any], dict[str, Any]]:
        assert self.calibration is not None
        probabilities, predicted = answers.values, answers.predicted
        leading = {
            "predicted": pa.array(self.names).take(predicted),
            "confidence": probabilities[np.arange(len(predicted)), predicted].round(6),
            "set": self._joined(self.calibration.sets(probabilities), probabilities),
        }
        return leading, self._probability_columns(probabilities)

    def label_cells(self, targets: Array) -> pa.Array:
        return pa.array(self.names).take(targets)

    def as_labels(self, predicted: Array, label_type: str) -> Array:
        return self.typed_names(label_type)[0][predicted]

    # Judging

    def defined_metrics(self, targets: Array) -> tuple[str, ...]:
        return self.metrics if self.width == 2 and np.ptp(targets) else tuple(OF_PREDICTED)

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        if metric in OF_PREDICTED:
            return OF_PREDICTED[metric](targets, answers.predicted)
        positive = self._rarer(targets) if self.positive is None else self.positive
        return OF_RANKING[metric](targets == positive, answers.means[:, positive])

    def interval(
        self, metric: str, targets: Array, answers: Answers, z: float = Z_95
    ) -> dict[str, float]:
        value = METRICS[metric].round(self.measure(metric, targets, answers))
        return wilson_interval(value, self.effective_nodes(metric, value, targets), z)

    def effective_nodes(self, metric: str, value: float, targets: Array) -> float:
        return balance.effective_nodes(metric, value, targets)

    def covered(self, targets: Array, answers: Answers) -> Coverage:
        assert self.calibration is not None
        held = self.calibration.sets(answers.values)[np.arange(len(targets)), targets]
        return Coverage.of(self.coverage, held, len(targets))

    def details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        assert self.calibration is not None
        thresholds, sets = self.calibration.thresholds, self.calibration.sets(answers.values)
        reliability = Reliability.of(targets, answers.values)
        found: dict[str, Any] = {"accuracy_interval": self.interval("accuracy", targets, answers)}
        if self.positive is not None:
            found["positive_class"] = self.names[self.positive]
            found["threshold"] = rounded(thresholds[self.positive])
        table = formulas.per_class(targets, answers.predicted, self.width)
        return found | {
            "calibration_error": rounded(reliability.error),
            "coverage": rounded(self.covered(targets, answers).share),
            "mean_set_size": rounded(np.count_nonzero(sets) / len(targets)),
            **self._queue_details(targets, answers),
            "per_class": self._per_class(table, reliability, thresholds),
        }

    def details_in_words(self, details: dict[str, Any]) -> list[str]:
        positive = details.get("positive_class")
        first = [] if positive is None else [self._threshold_in_words(details, positive)]
        return first + self._queue_in_words(details)

    def confusion(self, targets: Array, answers: Answers) -> tuple[Array, list[str]]:
        return formulas.confusion(targets, answers.predicted, self.width), self.names

    # Showing

    @property
    def coverage(self) -> float:
        assert self.calibration is not None
        return self.calibration.coverage

    def outcome(self, targets: Array, answers: Answers, plural: str) -> Outcome:
        among, predicted = f"{len(targets):,} test {plural}", answers.predicted
        if (sought := self.sought) is not None:
            name = f"“{self.names[sought]}”"
            return self._found(targets == sought, predicted == sought, name, f"among {among}")
        right = np.count_nonzero(predicted == targets)
        table = formulas.per_class(targets, predicted, self.width)
        missed = np.flatnonzero((table["support"] >= 10) & (table["recall"] < 0.5))
        weakness = None
        if right < GOOD_ACCURACY * len(targets):
            weakness = f"It is wrong for {len(targets) - right:,} of {among}."
        elif len(missed):
            weakness = f"It misses most of {some([f'“{self.names[n]}”' for n in missed], 3)}."
        return Outcome(f"Names the right class for {right:,} of {among}", weakness)

    def uncertainty(self, means: Array) -> Array:
        second, first = np.partition(means, -2)[:, -2:].T
        return 1 - (first - second)

    def captions(self, answers: Answers) -> list[str]:
        return [self.names[number] for number in answers.predicted]

    def groups(self, answers: Answers) -> Groups:
        return Groups("predicted class", self.names, answers.predicted)

    def followed(self, answers: Answers) -> list[Followed]:
        predicted = int(answers.predicted[0])
        return [Followed(predicted, f"is {self.names[predicted]},")]

    def evidence(self, outputs: Tensor, output: int) -> Tensor:
        """The class's log odds."""
        others = [number for number in range(self.width) if number != output]
        return outputs[output] - outputs[others].logsumexp(0)

    def _rarer(self, targets: Array) -> int | None:
        return int(2 * np.count_nonzero(targets) <= len(targets)) if self.width == 2 else None
