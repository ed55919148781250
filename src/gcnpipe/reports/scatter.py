"""True numbers against predicted ones, drawn on the scale that the model learns on."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gcnpipe.data.arrays import Array
from gcnpipe.reports.plots import BLUE, LETTER, MUTED, ORANGE, add_axes, style
from gcnpipe.tasks.quantity.bands import in_full, roundest
from gcnpipe.tasks.quantity.scale import Scale
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.target import Answers

SIDE = 3.9  # inches
TICKS = 6


@style()
def predicted_against_true(target: Quantity, truth: Array, answers: Answers) -> Figure:
    """A dot for each node, over the band that the intervals make."""
    scale, (lower, upper) = target.scale, target.bounds(answers)
    x, y = scale.encode(answers.predicted), scale.encode(truth)
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    ticks = _ticks(scale, low, high)
    names = list(map(in_full, ticks))
    longest = LETTER * max(map(len, names), default=0)
    margin, room = 0.45 + longest, 0.04 * (high - low or 1)

    figure = Figure((margin + SIDE + 0.1 + longest / 2, SIDE + 0.65))
    axes = add_axes(figure, margin, 0.5, SIDE, SIDE)
    if target.coverage and target.half_width is not None:
        order, label = x.argsort(), f"{100 * target.coverage:g}% interval"
        ends = scale.encode(lower[order]), scale.encode(upper[order])
        axes.fill_between(x[order], *ends, color=BLUE, alpha=0.12, lw=0, label=label)
    axes.plot([low, high], [low, high], c=MUTED, lw=0.8, ls="--", label="perfect")
    held = (lower <= truth) & (truth <= upper)
    axes.scatter(x[held], y[held], 10, BLUE, lw=0, alpha=0.55)
    if not held.all():
        axes.scatter(x[~held], y[~held], 10, ORANGE, lw=0, alpha=0.8, label="outside the interval")
    step = 1 if longest < SIDE / TICKS else 2
    axes.set_xticks(scale.encode(ticks[::step]), names[::step])
    axes.set_yticks(scale.encode(ticks), names)
    limits = low - room, high + room
    axes.set(xlabel="predicted number", ylabel="true number", xlim=limits, ylim=limits)
    axes.grid()
    axes.legend(loc="upper left")
    return figure


def _ticks(scale: Scale, low: float, high: float) -> Array:
    """Round numbers that lie about evenly between `low` and `high` on the scale."""
    if scale.is_linear:
        first, last = scale.mean + scale.spread * np.array([low, high])
        ticks = np.asarray(MaxNLocator(TICKS, steps=[1, 2, 5, 10]).tick_values(first, last))
        return ticks[(first <= ticks) & (ticks <= last)]
    edges = scale.decode(np.linspace(low, high, 3 * TICKS + 1))
    return np.unique(list(map(roundest, edges[1::3], edges[2::3])))  # in each middle third
