"""A number for each node: one output, squared error, and conformal intervals."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
import pyarrow as pa
from msgspec.structs import replace
lazy from torch import Tensor, nn

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import formulas
from gcnpipe.tasks.conformal import conformal_floor
from gcnpipe.tasks.markers import SENTINEL
from gcnpipe.tasks.metrics import METRICS, Metric, format_number
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.presentation import (
    ConfusionWords,
    Figure,
    Followed,
    Groups,
    Outcome,
    Presentation,
    Ranking,
)
from gcnpipe.tasks.quantity.bands import equal_bands
from gcnpipe.tasks.quantity.scale import Scale
from gcnpipe.tasks.target import (
    CALIBRATION_SAMPLE,
    Answers,
    Boosting,
    Cells,
    Coverage,
    Leak,
    Target,
    rounded,
)
lazy from gcnpipe.tasks.losses import plain_consistency, squared_error

FORMULAS = {"r2": formulas.r2, "rmse": formulas.rmse, "mae": formulas.mae}
COPY_CORRELATION = 0.999  # of ranks
FAR = 10  # standard deviations
PRESENTATION = Presentation(
    sections=("fit", "degrees", "misses"),
    diagnoses=(),
    noun="number",
    plural="numbers",
    constant="a constant",
    homophily=Metric("correlation across links", "number"),
    degree_metric="mae",
    confusion=ConfusionWords(
        "True and predicted, in bands",
        "Darker cells hold more of their row's nodes",
        "true number",
        "predicted number",
    ),
)


class Quantity(Target, frozen=True, kw_only=True, tag="regression"):
    metrics: ClassVar = tuple(FORMULAS)
    constant_name: ClassVar = "constant"
    presentation: ClassVar = PRESENTATION
    adds_up: ClassVar = True
    close_fit: ClassVar = 0.1  # of the variance

    scale: Scale = Scale()
    coverage: float | None = None
    half_width: float | None = None  # of an interval, on that scale; None if it has no ends

    # The labels

    def adopt(self, read: Self, targets: Array) -> Array:
        scale = self.scale
        outside = (targets < scale.lowest) | (targets > scale.highest)
        for value in np.unique(targets[outside & (abs(scale.encode(targets)) > FAR)]):
            if SENTINEL.fullmatch(text := f"{value:.15g}"):
                raise UserError(
                    f"The new label {text} lies far from all that the model was trained on, and "
                    "may mean that the number is unknown. Leave that cell blank."
                )
        return targets

    @property
    def width(self) -> int:
        return 1

    @property
    def output_names(self) -> list[str]:
        return ["mean label"]

    def describe(self, targets: Array) -> dict[str, Any]:
        figures = targets.min(), np.median(targets), targets.mean(), targets.max(), targets.std()
        names = "lowest", "median", "mean", "highest", "std"
        return {"label": dict(zip(names, map(METRICS["mae"].round, figures), strict=True))}

    def in_words(self, targets: Array) -> str:
        low, median, high = map(format_number, np.quantile(targets, [0, 0.5, 1]))
        return f"Numbers: from {low} to {high}, with a median of {median}"

    def likeness(self, targets: Array, one: Array, other: Array) -> Array:
        """Its mean is the correlation of linked nodes' ranks."""
        ranks = _standard_ranks(targets)
        return ranks[one] * ranks[other]

    def leak(self, cells: Cells, targets: Array) -> Leak | None:
        """The label in another unit, or its logarithm, has the label's ranks."""
        if cells.numbers is None or (known := ~np.isnan(cells.numbers)).mean() < 0.5:
            return None
        products = _standard_ranks(cells.numbers[known]) * _standard_ranks(targets[known])
        return "copy" if len(products) >= 20 and abs(products.mean()) > COPY_CORRELATION else None

    # Training

    def fit(self, train: Examples, validation: Examples) -> Self:
        return replace(self, scale=Scale.fit(train.targets))

    def auto_settings(self, train: Examples, validation: Examples) -> dict[str, Any]:
        """With a heavy tail, a few nodes would decide the squared error."""
        select = "rmse" if Scale.fit(train.targets).is_linear else "mae"
        return {"class_weights": "none", "select": select, "consistency": 0}

    def check(self, objective: Objective) -> None:
        super().check(objective)
        if objective.balanced:
            raise UserError("A regression task has no classes. Set train.class_weights to none.")

    def encode(self, targets: Array) -> Array:
        return self.scale.encode(targets).astype(np.float32)[:, None]

    def loss(self, targets: Array, balanced: bool) -> nn.Module:
        return squared_error()

    def consistency(
        self, outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
    ) -> Tensor:
        return plain_consistency(outputs, teacher)

    def boosting(self, targets: Array, balanced: bool) -> Iterator[Boosting]:
        yield Boosting({"objective": "regression"}, self.encode(targets)[:, 0])

    def activate(self, outputs: Array) -> Array:
        return outputs

    def deactivate(self, means: Array) -> Array:
        return means

    def ideal(self, targets: Array) -> Matrix:
        return self.encode(targets)

    def constant(self, targets: Array) -> Array:
        """The mean is best for RMSE. The median is for MAE, which judges a heavy tail."""
        best = targets.mean() if self.scale.is_linear else np.median(targets)
        return self.encode(np.array([best]))[0]

    # Answers

    def calibrate(
        self,
        predictions: Predictions,
        train: Examples,
        validation: Examples,
        objective: Objective,
        params: CalibrateParams,
    ) -> Self:
        if given := params.given("threshold", "precision", "recall", "queue_class", "queue_sizes"):
            raise UserError(
                f"A regression task has no classes and no threshold. Remove {given[0]}."
            )
        part = validation.sample(CALIBRATION_SAMPLE, np.random.default_rng(0))
        estimates = self.scale.bounded(predictions.mean(self.activate, part.nodes)[:, 0])
        errors = abs(self.scale.encode(part.targets) - estimates)
        half_width = -conformal_floor(-errors, params.coverage)
        return replace(
            self,
            metric=self.leading_metric(objective),
            coverage=params.coverage,
            half_width=half_width if np.isfinite(half_width) else None,
        )

    def decide(self, means: Array) -> Answers:
        numbers = self.scale.decode(self.scale.bounded(means))
        return Answers(means, numbers, numbers[:, 0])

    def bounds(self, answers: Answers) -> tuple[Array, Array]:
        """The ends of each node's interval."""
        centre = self.scale.bounded(answers.means[:, 0].astype(np.float64))
        reach = np.inf if self.half_width is None else self.half_width
        return self.scale.decode(centre - reach), self.scale.decode(centre + reach)

    def columns(self, answers: Answers) -> tuple[dict[str, Any], dict[str, Any]]:
        lower, upper = self.bounds(answers)
        return {"predicted": answers.predicted, "lower": lower, "upper": upper}, {}

    def queue_columns(self, answers: Answers) -> tuple[Array, dict[str, Any]]:
        """The highest number first."""
        order = np.argsort(-answers.means[:, 0], kind="stable")
        return order, self.columns(answers[order])[0]

    def label_cells(self, targets: Array) -> pa.Array:
        return pa.array(targets)

    def as_labels(self, predicted: Array, label_type: str) -> Array:
        return predicted

    # Judging

    def defined_metrics(self, targets: Array) -> tuple[str, ...]:
        return self.metrics if np.ptp(targets) else ("rmse", "mae")

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        return FORMULAS[metric](targets, answers.predicted)

    def covered(self, targets: Array, answers: Answers) -> Coverage:
        assert self.coverage is not None
        lower, upper = self.bounds(answers)
        return Coverage.of(self.coverage, (lower <= targets) & (targets <= upper), len(targets))

    def details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        lower, upper = self.bounds(answers)
        width = (upper - lower).mean()
        return {
            "coverage": rounded(self.covered(targets, answers).share),
            "mean_interval_width": METRICS["mae"].round(width) if np.isfinite(width) else None,
        }

    def details_in_words(self, details: dict[str, Any]) -> list[str]:
        others = [name for name in self.metrics if name in details and name != details["metric"]]
        said = ", ".join(f"{METRICS[n].title} {METRICS[n].format(details[n])}" for n in others)
        return [
            f"{said}. The intervals hold the true number for {details['coverage']:.1%} of them."
        ]

    def confusion(self, targets: Array, answers: Answers) -> tuple[Array, list[str]]:
        """Over bands that each hold about as many true numbers."""
        cuts, names = equal_bands(targets)
        truth, predicted = np.digitize(targets, cuts), np.digitize(answers.predicted, cuts)
        return formulas.confusion(truth, predicted, len(names)), names

    # Showing

    def outcome(self, targets: Array, answers: Answers, plural: str) -> Outcome:
        ours, guessed = (
            METRICS["mae"].format(formulas.mae(targets, predicted))
            for predicted in (answers.predicted, np.full(len(targets), np.median(targets)))
        )
        explained, weakness = formulas.r2(targets, answers.predicted), None
        if explained < 0.5:
            weakness = f"It explains {max(explained, 0):.0%} of how the numbers vary."
        summary = f"Is off by {ours} on average for {len(targets):,} test {plural}"
        return Outcome(f"{summary}, where one number for all is off by {guessed}", weakness)

    def figures(self, details: dict[str, Any]) -> list[Figure]:
        assert self.coverage is not None
        width = details["mean_interval_width"]
        width = "unbounded" if width is None else METRICS["mae"].format(width)
        held = f"how often the interval holds the truth; the aim is {100 * self.coverage:g}%"
        return [
            Figure("coverage", f"{details['coverage']:.1%}", held),
            Figure("mean interval width", width, "the narrower, the more an interval tells"),
        ]

    def listed(self, answers: Answers) -> Ranking:
        return Ranking("prediction", answers.predicted, np.zeros(len(answers.predicted), int))

    def confidence(self, answers: Answers, ranking: Ranking) -> tuple[str, list[str]]:
        ends = [map(self.format_value, end) for end in self.bounds(answers)]
        cells = [f"{lower} to {upper}" for lower, upper in zip(*ends, strict=True)]
        return "interval", ["unbounded"] * len(cells) if self.half_width is None else cells

    def format_value(self, value: float) -> str:
        return format_number(value, self._spread_near(value))

    def captions(self, answers: Answers) -> list[str]:
        return list(map(self.format_value, answers.predicted))

    def groups(self, answers: Answers) -> Groups:
        cuts, names = equal_bands(answers.predicted)
        return Groups("predicted number", names, np.digitize(answers.predicted, cuts), ordered=True)

    def followed(self, answers: Answers) -> list[Followed]:
        number = Followed(
            output=0,
            claim="is predicted",
            noticeable=0.1 * self._spread_near(answers.predicted[0]),
            heading="amount added",
            per_unit=1,
            two_sided=True,
            legend="How much each adds to the number. Blue raises it, orange lowers it",
        )
        return [number]

    def _spread_near(self, number: float) -> float:
        """One standard deviation of the model's scale, in the label's own unit."""
        scale = self.scale
        stretch = 1 if scale.unit is None else np.hypot(scale.unit, number - scale.centre)
        return float(scale.spread * stretch)


def _standard_ranks(numbers: Array) -> Array:
    """With mean 0 and variance 1. Equal numbers share a rank."""
    _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts / 2)[places]
    return (ranks - ranks.mean()) / (ranks.std() or 1)
