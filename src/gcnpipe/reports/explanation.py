"""An explanation in the user's own words, as text and as a picture of the neighbourhood."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from gcnpipe.prediction.explain import Cause, Explanation
from gcnpipe.reports.plots import BLUE, INK, MUTED, ORANGE, add_axes, style
from gcnpipe.reports.wording import LONGEST_REASON, shorten

LONGEST_NAME = 34  # letters that fit beside the bars
MOST_DRAWN = 6  # explanations in one picture
HEIGHT = 5.4  # inches for each


@dataclass(frozen=True)
class Worded:
    found: Explanation
    node: str
    format_value: Callable[[float], str]
    neighbours: dict[int, tuple[str, str]]  # each one's ID and prediction
    features: list[str]

    @property
    def headline(self) -> str:
        node, claim = shorten(self.node, 60), shorten(self.found.followed.claim, 60)
        return f"{node} {claim} at {self.format_value(self.found.value)}"

    @property
    def full_effect(self) -> float:
        """The least that fills an edge or a bar."""
        return self.found.followed.per_unit * self.found.followed.noticeable

    def effect(self, cause: Cause) -> float:
        """What the prediction owes to it. A trifle counts as nothing."""
        effect = self.found.followed.per_unit * (self.found.value - cause.without)
        return effect if abs(effect) >= self.full_effect / 100 else 0.0

    def signed_effect(self, cause: Cause) -> str:
        decimals = 1 - int(np.floor(np.log10(self.full_effect)))  # two digits of the full effect
        effect = self.effect(cause)
        return f"{effect:+z,.{max(decimals, 0)}f}" if abs(decimals) < 6 else f"{effect:+z.3g}"


def _captioned(name: str, predicted: str) -> str:
    """A node of another table has no prediction."""
    return f"{name} (predicted {predicted})" if predicted else name


def as_text(worded: Worded, top: int) -> str:
    found, lines = worded.found, [worded.headline]
    neighbours = [
        (
            cause,
            _captioned(*(shorten(x, 32) for x in worded.neighbours[cause.number])),
        )
        for cause in found.neighbours[:top]
    ]
    features = [
        (c, shorten(worded.features[c.number], LONGEST_REASON)) for c in found.features[:top]
    ]
    width = int(np.clip(max([len(name) for _, name in neighbours + features], default=0), 24, 76))
    titled = {f"{found.linked} ({found.degree})": neighbours, "Features, here and nearby": features}
    for title, causes in titled.items():
        lines += [
            "",
            f"{title:{width + 2}}  {'without it':>12}  {found.followed.heading:>12}",
        ]
        for cause, name in causes:
            without, effect = worded.format_value(cause.without), worded.signed_effect(cause)
            first, *rest = textwrap.wrap(name, width) or [""]
            lines.append(f"  {first:{width}}  {without:>12}  {effect:>12}")
            lines += [f"    {line}" for line in rest]
        lines += [] if causes else ["  none plays a part"]
    if not any(map(worded.effect, [*found.neighbours, *found.features])):
        lines += ["", "None of these matters by itself."]
    return "\n".join(lines)


@style()
def as_picture(explanations: list[Worded], top: int) -> Figure:
    """The first few explanations, one above the other."""
    drawn = explanations[:MOST_DRAWN]
    figure = Figure((11, HEIGHT * len(drawn)))
    inches = figure.dpi_scale_trans
    for row, worded in enumerate(drawn, 1):
        bottom = HEIGHT * (len(drawn) - row)
        note = f"{worded.found.followed.legend}, and grey does neither."
        title = worded.headline
        size = min(14, 1000 / len(title))  # a long one still fits
        figure.text(0.28, bottom + 5.02, title, size=size, weight="bold", transform=inches)
        figure.text(0.28, bottom + 4.78, note, color=MUTED, transform=inches)
        _neighbourhood(add_axes(figure, 0.28, bottom + 0.2, 5.5, 4.1), worded, top)
        _features(add_axes(figure, 8.4, bottom + 0.5, 2.3, 3.8), worded, top)
    return figure


def _neighbourhood(axes: Axes, worded: Worded, top: int) -> None:
    causes = sorted(worded.found.neighbours, key=lambda cause: -abs(worded.effect(cause)))
    causes = sorted(causes[: min(top, 14)], key=worded.effect, reverse=True)
    largest = max([abs(worded.effect(cause)) for cause in causes] + [worded.full_effect])
    for turn, cause in enumerate(causes):
        angle = np.pi / 2 - 2 * np.pi * (turn + 0.5) / len(causes)
        x, y, effect = np.cos(angle), np.sin(angle), worded.effect(cause)
        colour = BLUE if effect > 0 else ORANGE if effect < 0 else MUTED
        axes.plot([0, x], [0, y], c=colour, lw=0.6 + 7 * abs(effect) / largest, alpha=0.7)
        axes.scatter(x, y, 150, colour, edgecolors="white", zorder=3)
        name, predicted = (shorten(text, 20) for text in worded.neighbours[cause.number])
        side = "left" if x > 0.1 else "right" if x < -0.1 else "center"
        label = f"{name}  {worded.signed_effect(cause)}\n{predicted}"
        axes.text(1.12 * x, 1.22 * y, label, ha=side, va="center", size=8)
    axes.scatter(0, 0, 420, INK, edgecolors="white", zorder=3)
    title = f"{worded.found.linked}: {len(causes)} of {worded.found.degree}"
    axes.set(title=title, xlim=(-2.1, 2.1), ylim=(-1.5, 1.5))
    axes.axis("off")


def _features(axes: Axes, worded: Worded, top: int) -> None:
    causes = worded.found.features[: min(top, 20)]
    effects = [worded.effect(cause) for cause in causes]
    axes.barh(
        range(len(causes)), effects, 0.65, color=[BLUE if e >= 0 else ORANGE for e in effects]
    )
    lines = 2 if len(causes) <= 12 else 1  # as many as there is room for
    names = [
        shorten(worded.features[cause.number], lines * LONGEST_NAME - 8 * (lines - 1))
        for cause in causes
    ]
    names = [textwrap.fill(name, LONGEST_NAME + 1) for name in names]
    axes.set_yticks(range(len(causes)), names, color=INK)
    axes.set(
        title="Features, here and nearby",
        xlabel=worded.found.followed.heading,
        ylim=(max(len(causes), 8) - 0.5, -0.5),
    )
    axes.set_xlim(right=max(axes.get_xlim()[1], worded.full_effect))
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.ticklabel_format(axis="x", scilimits=(-3, 5))
    axes.grid(axis="x")
