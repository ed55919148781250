"""An explanation in the user's own words, as text and as a picture of the neighbourhood."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gcnpipe.prediction.explain import Cause, Explanation
from gcnpipe.reports.plots import BLUE, INK, MUTED, ORANGE, add_axes, shorten, style

FULL_EFFECT = 5  # points; the least that fills an edge or a bar, so that a trifle looks like one
LONGEST_NAME = 34  # letters that fit beside the bars


@dataclass(frozen=True)
class Worded:
    found: Explanation
    node: str
    predicted: str
    neighbours: dict[int, tuple[str, str]]  # each one's ID and predicted class
    features: list[str]

    @property
    def headline(self) -> str:
        node, predicted = shorten(self.node, 40), shorten(self.predicted, 32)
        return f"{node} is {predicted}, at {self.found.probability:.1%}"

    def effect(self, cause: Cause) -> float:
        """The points of probability that the prediction owes to it."""
        return 100 * (self.found.probability - cause.without)


def as_text(worded: Worded, top: int) -> str:
    found, lines = worded.found, [worded.headline]
    neighbours = [
        (
            cause,
            "{} (predicted {})".format(*(shorten(x, 32) for x in worded.neighbours[cause.number])),
        )
        for cause in found.neighbours[:top]
    ]
    features = [(c, shorten(worded.features[c.number], 66)) for c in found.features[:top]]
    width = max([len(name) for _, name in neighbours + features] + [24])
    titled = {f"Neighbours ({found.degree})": neighbours, "Features, here and nearby": features}
    for title, causes in titled.items():
        lines += ["", f"{title:{width + 2}}  without it  points owed"]
        lines += [
            f"  {name:{width}}  {cause.without:10.1%}  {worded.effect(cause):+z11.1f}"
            for cause, name in causes
        ] or ["  none plays a part"]
    if not any(round(worded.effect(cause), 1) for cause in [*found.neighbours, *found.features]):
        lines += ["", "None of these matters by itself."]
    return "\n".join(lines)


@style()
def as_picture(worded: Worded, top: int) -> Figure:
    figure = Figure((11, 5.4))
    figure.text(0.025, 0.93, worded.headline, size=14, weight="bold")
    note = (
        "Points of probability lost without each. Blue supports the class, orange opposes it, and "
    )
    note += "grey does neither."
    figure.text(0.025, 0.885, note, color=MUTED)
    _neighbourhood(add_axes(figure, 0.28, 0.2, 5.5, 4.1), worded, top)
    _features(add_axes(figure, 8.4, 0.5, 2.3, 3.8), worded, top)
    return figure


def _neighbourhood(axes: Axes, worded: Worded, top: int) -> None:
    causes = sorted(worded.found.neighbours, key=lambda cause: -abs(worded.effect(cause)))
    causes = sorted(causes[: min(top, 14)], key=worded.effect, reverse=True)
    largest = max([abs(worded.effect(cause)) for cause in causes] + [FULL_EFFECT])
    for turn, cause in enumerate(causes):
        angle = np.pi / 2 - 2 * np.pi * (turn + 0.5) / len(causes)
        x, y, effect = np.cos(angle), np.sin(angle), worded.effect(cause)
        colour = BLUE if round(effect, 1) > 0 else ORANGE if round(effect, 1) < 0 else MUTED
        axes.plot([0, x], [0, y], c=colour, lw=0.6 + 7 * abs(effect) / largest, alpha=0.7)
        axes.scatter(x, y, 150, colour, edgecolors="white", zorder=3)
        name, predicted = (shorten(text, 20) for text in worded.neighbours[cause.number])
        side = "left" if x > 0.1 else "right" if x < -0.1 else "center"
        label = f"{name}  {effect:+z.1f}\n{predicted}"
        axes.text(1.12 * x, 1.22 * y, label, ha=side, va="center", size=8)
    axes.scatter(0, 0, 420, INK, edgecolors="white", zorder=3)
    title = f"Neighbours, with predicted classes: {len(causes)} of {worded.found.degree}"
    axes.set(title=title, xlim=(-2.1, 2.1), ylim=(-1.5, 1.5))
    axes.axis("off")


def _features(axes: Axes, worded: Worded, top: int) -> None:
    causes = worded.found.features[: min(top, 20)]
    effects = [worded.effect(cause) for cause in causes]
    axes.barh(
        range(len(causes)), effects, 0.65, color=[BLUE if e >= 0 else ORANGE for e in effects]
    )
    names = [shorten(worded.features[cause.number], LONGEST_NAME) for cause in causes]
    axes.set_yticks(range(len(causes)), names, color=INK)
    axes.set(
        title="Features, here and nearby", xlabel="points", ylim=(max(len(causes), 8) - 0.5, -0.5)
    )
    axes.set_xlim(right=max(axes.get_xlim()[1], FULL_EFFECT))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="x")
