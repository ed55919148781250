"""The report's charts, as shapes for assets/macros.html to draw. The browser sets their text."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.reports.curves import scored_by
from gcnpipe.reports.wording import sentence_case
from gcnpipe.tasks.metrics import METRICS, format_number
from gcnpipe.tasks.quantity.bands import in_full, roundest
from gcnpipe.tasks.quantity.scale import Scale
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Answers

TICKS = 5
MOST_POINTS = 500  # of a line


class Axis(NamedTuple):
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def spanning(
        cls, title: str, low: float, high: float, name: Callable[[float], str] = format_number
    ) -> Axis:
        high = high if high > low else low + 1
        return cls(title, low, high, {tick: name(tick) for tick in round_ticks(low, high)})

    @classmethod
    def counting(cls, title: str, most: float) -> Axis:
        return cls.spanning(title, 0, float(max(most, TICKS)))

    def place(self, values: Array | float) -> Array:
        """From 0 at its start to 1 at its end."""
        return np.clip((np.asarray(values, float) - self.low) / (self.high - self.low), 0, 1)


class Series(NamedTuple):
    name: str  # for the legend, if it is to be there
    style: str  # a class in report.css
    x: Array
    y: Array
    radii: Array | float | None = None  # of dots; None for a line


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: list[Series] = field(default_factory=list)

    def points(self, series: Series) -> list[tuple[float, float, float]]:
        """Between 0 and 1, each with its radius."""
        radii = np.broadcast_to(0 if series.radii is None else series.radii, len(series.x))
        return list(zip(self.x.place(series.x), self.y.place(series.y), radii, strict=True))


def round_ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / TICKS
    step = min(s for s in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if s >= rough)
    return (step * np.arange(np.ceil(low / step), np.floor(high / step + 1e-9) + 1)).tolist()


def shares(title: str) -> Axis:
    return Axis.spanning(title, 0, 1, "{:.0%}".format)


def curves(history: Mapping[str, Array], best_epoch: int) -> list[Chart]:
    """Loss and score by epoch."""
    score = scored_by(history)
    every = 1 + len(history["epoch"]) // MOST_POINTS
    epochs, charts = history["epoch"][::every], []
    for measure in "loss", score:
        train, validation = (history[f"{p}_{measure}"][::every] for p in ("train", "validation"))
        y = Axis.spanning("", 0, max(train.max(), validation.max()))
        if measure == score and METRICS[score].kind != "error":  # R² has no floor
            lowest = min(np.quantile(validation, 0.1), 0)
            y = shares("") if METRICS[score].kind == "share" else Axis.spanning("", lowest, 1)
        dots = 3 if len(epochs) < 3 else None
        series = [
            Series("train", "first", epochs, train, dots),
            Series("validation", "second", epochs, validation, dots),
            Series("epoch kept", "guide", np.full(2, best_epoch), np.array([y.low, y.high])),
        ]
        title = "Loss" if measure == "loss" else sentence_case(METRICS[score].title)
        charts.append(Chart(title, Axis.counting("epoch", history["epoch"][-1]), y, series))
    return charts


def reliability(bins: Reliability, rows: Sequence[int] | slice, name: str) -> Chart:
    """A dot for each band of probability, the larger the more cases it holds."""
    nodes, expected, found = (x[rows].sum(0) for x in (bins.nodes, bins.expected, bins.found))
    used, ends = nodes > 0, np.array([0, 1])
    radii = 2.5 + 7 * (nodes[used] / nodes.max()) ** 0.33
    series = [
        Series("perfect", "guide", ends, ends),
        Series(
            "this model", "first", expected[used] / nodes[used], found[used] / nodes[used], radii
        ),
    ]
    return Chart(f"The share that have {name}", shares("the probability given"), shares(""), series)


def predicted_against_true(target: Quantity, truth: Array, answers: Answers) -> Chart:
    """On the scale that the model learns on."""
    scale, (lower, upper) = target.scale, target.bounds(answers)
    x, y = scale.encode(answers.predicted), scale.encode(truth)
    low, high = min(x.min(), y.min()), max(x.max(), y.max()) + 1e-9
    ticks = _ticks(scale, low, high)
    held = (lower <= truth) & (truth <= upper)
    ends = np.array([low, high])
    names = dict(zip(scale.encode(ticks).tolist(), map(in_full, ticks), strict=True))
    series = [
        Series("perfect", "guide", ends, ends),
        Series("inside its interval", "first", x[held], y[held], 2.2),
        Series("outside", "second", x[~held], y[~held], 2.2),
    ]
    return Chart(
        "The true number", Axis("predicted", low, high, names), Axis("", low, high, names), series
    )


def _ticks(scale: Scale, low: float, high: float) -> Array:
    """Round numbers that lie about evenly between `low` and `high` on the scale."""
    if scale.is_linear:
        return np.array(round_ticks(*scale.mean + scale.spread * np.array([low, high])))
    edges = scale.decode(np.linspace(low, high, 3 * TICKS + 1))
    # One from the middle third of each stretch.
    return np.unique(list(map(roundest, edges[1::3], edges[2::3], strict=False)))
