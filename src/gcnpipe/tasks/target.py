"""What every kind of target can do. The rest of gcnpipe knows no more of a task than this.

A target learns in three steps: its names when the labels are read, its encoding from the train and
validation examples (`fit`), and its calibration from a trained model (`calibrate`).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import sqrt
from typing import Any, ClassVar, Literal, NamedTuple, Self

import msgspec
import numpy as np
lazy import pyarrow as pa
lazy from torch import Tensor, nn

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.intervals import Z_95, jackknife_rows, jackknife_size, jackknife_variance
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.presentation import Figure, Followed, Groups, Outcome, Presentation, Ranking
lazy from gcnpipe.data.matrices import Matrix

CALIBRATION_SAMPLE = 50_000  # nodes: enough to fix 90% coverage within about a tenth of a point

Leak = Literal["copy", "filled in later"]


@dataclass(frozen=True)
class Answers:
    """A model's predictions for some nodes, as a user gets them."""

    means: Array  # [n, W] the runs' mean, before calibration
    values: Array  # [n, W] calibrated probabilities, or numbers in the label's own unit
    predicted: Array  # in the form of `Examples.targets`

    def __getitem__(self, rows: Array | slice) -> Answers:
        return Answers(self.means[rows], self.values[rows], self.predicted[rows])


class Cells(NamedTuple):
    """A feature column at some labelled nodes, for the check that it does not give them away."""

    codes: Array  # [n] equal cells have equal codes
    blank: Array  # [n]
    numbers: Array | None  # [n] if the cells are numbers


class Coverage(NamedTuple):
    """How often some nodes' sets or intervals hold the truth."""

    aim: float
    share: float
    trials: int  # how many independent chances they had

    @classmethod
    def of(cls, aim: float, held: Array, nodes: int) -> Coverage:
        """One node's several labels tend to be missed together, so they count as one trial."""
        return cls(aim, np.count_nonzero(held) / max(len(held), 1), min(len(held), nodes))


class Boosting(NamedTuple):
    """What one LightGBM booster is to learn."""

    params: dict[str, Any]
    labels: Array  # [n]
    weights: Array | None = None  # [n] with a mean of one
    offsets: Array | None = None  # [n] added to the raw scores, in the loss alone


class Target(msgspec.Struct, frozen=True, kw_only=True, tag_field="task"):
    metrics: ClassVar[tuple[str, ...]]  # the first is drawn for each epoch
    constant_name: ClassVar[str]  # of the baseline that gives every node one answer
    presentation: ClassVar[Presentation]
    adds_up: ClassVar[bool] = False  # can a whole graph's label be a sum over its nodes?
    is_one_class: ClassVar[bool] = False  # do the outputs exclude each other?
    close_fit: ClassVar[float] = 0  # below this loss, a blend's pull towards equal weights fades

    metric: str | None = None  # the one to lead with, once calibrated
    subjects: int | None = None  # among several tables: only the first so many nodes are examples

    @property
    def task(self) -> str:
        """Its name in `prepare.task`."""
        return str(self.__struct_config__.tag)

    # The labels

    @property
    def width(self) -> int:
        """W, how many outputs a model needs."""
        raise NotImplementedError

    @property
    def output_names(self) -> list[str]:
        """What a mean of each output over some nodes is called."""
        raise NotImplementedError

    def strata(self, targets: Array) -> Array:
        """[n] groups that a split keeps in proportion."""
        return np.zeros(len(targets), np.int32)

    def describe(self, targets: Array) -> dict[str, Any]:
        """For metrics/data.json."""
        raise NotImplementedError

    def in_words(self, targets: Array) -> str:
        """The same in a line."""
        raise NotImplementedError

    def likeness(self, targets: Array, one: Array, other: Array) -> Array:
        """How alike the targets in rows `one` and `other` are. Its mean is the homophily."""
        raise NotImplementedError

    def leak(self, cells: Cells, targets: Array) -> Leak | None:
        """How a feature column gives the targets away, if it does."""
        raise NotImplementedError

    # Training

    def fit(self, train: Examples, validation: Examples) -> Self:
        """The target with whatever its encoding needs to know."""
        return self

    def auto_settings(self, train: Examples, validation: Examples) -> dict[str, Any]:
        """The keys of the `train` section that follow from the labels."""
        raise NotImplementedError

    def adopt(self, read: Self, targets: Array) -> Array:
        """Labels that were `read` after training, as this trained target holds its own."""
        return targets

    def check(self, objective: Objective) -> None:
        """Refuse settings that make no sense for this target."""
        if objective.select not in (known := ("loss", *self.metrics)):
            raise UserError(
                f"train.select cannot be {objective.select!r} in a {self.task} "
                f"task. {suggest(objective.select, known)}"
            )

    def encode(self, targets: Array) -> Array:
        """The targets as `loss` takes them."""
        raise NotImplementedError

    def loss(self, targets: Array, balanced: bool) -> nn.Module:
        """With `balanced`, each class among these `targets` counts the same."""
        raise NotImplementedError

    def consistency(
        self, outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
    ) -> Tensor:
        raise NotImplementedError

    def boosting(self, targets: Array, balanced: bool) -> Iterator[Boosting]:
        """The same loss for trees. The boosters' raw scores, side by side, are the outputs."""
        raise NotImplementedError

    def activate(self, outputs: Array) -> Array:
        """Outputs [..., W] in the form in which they are averaged, such as probabilities."""
        raise NotImplementedError

    def deactivate(self, means: Array) -> Array:
        """Undo `activate`."""
        raise NotImplementedError

    def ideal(self, targets: Array) -> Matrix:
        """[n, W] the activated outputs of a model that is sure and right."""
        raise NotImplementedError

    def constant(self, targets: Array) -> Array:
        """[W] the best outputs for a model that must give every node the same."""
        return self.deactivate(self.ideal(targets).mean(0).astype(np.float32))

    def measure_outputs(self, metric: str, targets: Array, outputs: Array) -> float:
        """A metric of one run's outputs [n, W], as it is wanted after each epoch."""
        return self.measure(metric, targets, self.decide(self.activate(outputs)))

    # Answers

    def calibrate(
        self,
        predictions: Predictions,
        train: Examples,
        validation: Examples,
        objective: Objective,
        params: CalibrateParams,
    ) -> Self:
        """The target with probabilities, thresholds and sets that suit this model."""
        raise NotImplementedError

    def leading_metric(self, objective: Objective) -> str:
        return self.metrics[0] if objective.select == "loss" else objective.select

    def answer(self, predictions: Predictions, nodes: Array | slice = slice(None)) -> Answers:
        return self.decide(predictions.mean(self.activate, nodes))

    def decide(self, means: Array) -> Answers:
        raise NotImplementedError

    def columns(self, answers: Answers) -> tuple[dict[str, Any], dict[str, Any]]:
        """The columns of data/predictions.csv: those before `split`, and those after it."""
        raise NotImplementedError

    def queue_columns(self, answers: Answers) -> tuple[Array, dict[str, Any]]:
        """The rows in the order of data/queue.csv, and its columns after `id`, in that order."""
        raise NotImplementedError

    @property
    def shortfall(self) -> str | None:
        """Why `calibrate` could not do as it was asked, if it could not."""
        return None

    def label_cells(self, targets: Array) -> pa.Array:
        """Known labels, written as `predicted` is."""
        raise NotImplementedError

    def as_labels(self, predicted: Array, label_type: str) -> Array:
        """For the Python API, in the form that the user's labels had."""
        raise NotImplementedError

    def cell_type(self, label_type: str) -> str:
        """The Arrow type of a table's cell that holds one node's answer."""
        return label_type

    # Judging

    def defined_metrics(self, targets: Array) -> tuple[str, ...]:
        """Those that these targets can measure."""
        return self.metrics

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        raise NotImplementedError

    def score(self, targets: Array, answers: Answers) -> dict[str, float]:
        """Every metric that is defined."""
        names = self.defined_metrics(targets)
        return {name: METRICS[name].round(self.measure(name, targets, answers)) for name in names}

    def headline(self, *parts: Array) -> str:
        """The metric to lead with, among those that the targets of all `parts` can measure."""
        names = (self.metric or self.metrics[0], *self.metrics)
        return next(n for n in names if all(n in self.defined_metrics(part) for part in parts))

    def left_out_scores(self, targets: Array, answers: Answers) -> dict[str, list[float]]:
        """A grouped jackknife of the metrics that stay defined without any one group."""
        scores = [self.score(targets[rows], answers[rows]) for rows in jackknife_rows(targets)]
        names = [name for name in self.metrics if scores and all(name in s for s in scores)]
        return {name: [score[name] for score in scores] for name in names}

    def interval(
        self, metric: str, targets: Array, answers: Answers, z: float = Z_95
    ) -> dict[str, float]:
        """How far the metric could be from its value on all such nodes, in `z` standard errors."""
        value, shown = self.measure(metric, targets, answers), METRICS[metric]
        left_out = self.left_out_scores(targets, answers).get(metric)
        sampled = jackknife_size(targets) / len(targets)
        reach = z * sqrt(jackknife_variance(left_out, sampled)) if left_out else max(abs(value), 1)
        low = value - reach if shown.kind == "number" else max(value - reach, 0)
        high = value + reach if shown.kind == "error" else min(value + reach, 1)
        return {"low": shown.round(low), "high": shown.round(high)}

    def effective_nodes(self, metric: str, value: float, targets: Array) -> float:
        """How many nodes the metric in effect rests on. Rare classes make them fewer."""
        return len(targets)

    def covered(self, targets: Array, answers: Answers) -> Coverage:
        raise NotImplementedError

    def details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        """The rest of metrics/test.json."""
        raise NotImplementedError

    def details_in_words(self, details: dict[str, Any]) -> list[str]:
        """What the console should say of them."""
        raise NotImplementedError

    def confusion(self, targets: Array, answers: Answers) -> tuple[Array, list[str]]:
        """Counts with the truth down and the prediction across, and the rows' names."""
        raise NotImplementedError

    # Showing

    def outcome(self, targets: Array, answers: Answers, plural: str) -> Outcome:
        """`plural` is what to call the examples."""
        raise NotImplementedError

    def figures(self, details: dict[str, Any]) -> list[Figure]:
        """The `details` that the report lists beside the metrics."""
        raise NotImplementedError

    def listed(self, answers: Answers) -> Ranking:
        raise NotImplementedError

    def confidence(self, answers: Answers, ranking: Ranking) -> tuple[str, list[str]]:
        """A heading, and how sure each listed prediction is."""
        return ranking.title, list(map(self.format_value, ranking.values))

    def format_value(self, value: float) -> str:
        """One of `Answers.values`."""
        raise NotImplementedError

    def captions(self, answers: Answers) -> list[str]:
        """Each node's prediction in a few words."""
        raise NotImplementedError

    def groups(self, answers: Answers) -> Groups:
        raise NotImplementedError

    def followed(self, answers: Answers) -> list[Followed]:
        """What there is to explain about a single node's answers."""
        raise NotImplementedError

    def evidence(self, outputs: Tensor, output: int) -> Tensor:
        """What rises with one of a node's values, from its outputs [W], and never saturates."""
        return outputs[output]


def rounded(number: Any) -> Any:
    """A NumPy number as it is stored in JSON."""
    return round(np.asarray(number).item(), 6)
