"""The shared look of every picture, and the curves, the confusion matrix and the map.

Axes are placed by hand, in inches: pyplot and the layout engines cost more than the drawing.
"""

import io
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import MaxNLocator, PercentFormatter

from gcnpipe.core.files import atomic
from gcnpipe.data.arrays import Array
from gcnpipe.reports.colours import LEGEND_CLASSES, group_colours
from gcnpipe.reports.curves import scored_by
from gcnpipe.reports.wording import sentence_case, shorten
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.presentation import ConfusionWords, Groups

INK, MUTED, FAINT = "#1f2933", "#66727f", "#e3e7eb"
BLUE, ORANGE = "#2563a8", "#e07b22"  # a pair that colour-blind readers can tell apart
SHADES = LinearSegmentedColormap.from_list("shades", ["#f7f9fc", "#8fb8e0", BLUE, "#123661"])
LETTER = 0.08  # inches across, with room to spare
# Matplotlib's own font, and then those that Linux, macOS and Windows have for other scripts.
FONTS = ("DejaVu Sans", "Noto Sans CJK JP", "Hiragino Sans", "PingFang SC", "Microsoft YaHei")
STYLE: dict[Any, Any] = {
    "figure.dpi": 120,
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # a class may be called "$5-$10"
    "axes.edgecolor": FAINT,
    "axes.labelcolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 11,
    "axes.titley": 1.0,  # spares matplotlib a search for room
    "axes.titlepad": 9,
    "grid.color": FAINT,
    "legend.frameon": False,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}


def style() -> Any:
    """The shared look. Use as `with style():`, or as `@style()` on a function that draws."""
    installed = {font.name for font in fontManager.ttflist}
    return mpl.rc_context(STYLE | {"font.family": [name for name in FONTS if name in installed]})


def add_axes(figure: Figure, left: float, bottom: float, width: float, height: float) -> Axes:
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up))


@style()
def curves(history: Mapping[str, Array], best_epoch: int) -> Figure:
    """Loss and score by epoch, on the train and validation nodes."""
    figure = Figure((9, 3.5))
    corners = [(0.55, 0.5), (5.05, 0.5)]
    marker = "o" if len(history["epoch"]) < 20 else ""  # one epoch makes no line
    score = scored_by(history)
    metric = METRICS[score]
    titles = {"loss": "Loss", score: sentence_case(metric.title)}
    for (left, bottom), (measure, title) in zip(corners, titles.items(), strict=True):
        axes = add_axes(figure, left, bottom, 3.8, 2.6)
        for part, colour in (("train", BLUE), ("validation", ORANGE)):
            values = history[f"{part}_{measure}"]
            axes.plot(history["epoch"], values, marker=marker, ms=3, lw=1.3, c=colour, label=part)
        axes.axvline(best_epoch, c=MUTED, lw=0.8, ls="--", label="epoch kept")
        axes.set(title=title, xlabel="epoch", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.locator_params("y", nbins=5)
        axes.grid(axis="y")
    if metric.kind == "share":
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    elif metric.kind == "number":  # R² has no floor, and the first epochs may be far below zero
        axes.set_ylim(min(np.quantile(values, 0.1), 0) - 0.05, 1.02)
    axes.legend(loc="best", frameon=True, edgecolor=FAINT)
    return figure


@style()
def notice(text: str) -> Figure:
    """In place of a plot that there are no figures for."""
    figure = Figure((6, 1))
    figure.text(0.5, 0.5, text, ha="center", va="center")
    return figure


@style()
def confusion(counts: Array, classes: list[str], words: ConfusionWords) -> Figure:
    """Each row is shaded by its own total, so that a rare class shows as clearly as a large one."""
    size = len(classes)
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    named = range(0, size, -(-size // 36))  # more than 36 names would overlap
    names = [shorten(classes[row]) for row in named]
    side = np.clip(0.55 * size, 3.2, 7.5)
    longest = LETTER * max(map(len, names))
    slanted = longest > side / len(names)
    margin, below = 0.6 + longest, 0.6 + 0.7 * longest * slanted

    figure = Figure((margin + side + 0.35, below + side + 0.7))
    axes = add_axes(figure, margin, below, side, side)
    edges = np.arange(size + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap=SHADES, norm=PowerNorm(0.6, 0, 1))  # lifts errors
    axes.set(xlabel=words.across, ylabel=words.down, ylim=edges[[-1, 0]])
    axes.set_yticks(named, names, color=INK)
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(named, names, color=INK, **(slant if slanted else {}))
    axes.spines[:].set_visible(False)
    axes.set_title(words.title, pad=22)
    axes.text(0, 1 + 0.1 / side, words.note, color=MUTED, transform=axes.transAxes)
    points = min(9, 100 * side / size / max(len(str(counts.max())), 2))
    if points >= 5:  # the counts fit their cells
        for row, column in np.argwhere(counts).tolist():
            colour = "white" if shares[row, column] > 0.35 else INK
            axes.text(
                column, row, counts[row, column], c=colour, ha="center", va="center", size=points
            )
    return figure


@style()
def embedding(points: Array, groups: Groups) -> Figure:
    figure = Figure((8.4, 6))
    axes = add_axes(figure, 0.3, 0.2, 5.8, 5.35)
    colours = group_colours(groups)
    dots = []
    for number, colour in colours.items():
        x, y = points[groups.members == number].T
        dots.append(axes.scatter(x, y, 9, colour, lw=0, alpha=0.8))
    names = [shorten(groups.names[number]) for number in list(colours)[:LEGEND_CLASSES]]
    title = groups.title + ("" if len(names) == len(dots) else f"\n({len(names)} commonest)")
    axes.legend(
        dots[:LEGEND_CLASSES],
        names,
        title=title,
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        alignment="left",
        markerscale=2.5,
    )
    axes.set_title(f"t-SNE of the hidden layer, {len(points):,} nodes")
    axes.set_axis_off()
    axes.invert_yaxis()  # the same way up as in the report
    return figure


@style()
def png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        # With no font for a script its letters are boxes, and the report has the same as text.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(picture, format="png", metadata={"Software": None})
    return picture.getvalue()


def save(figure: Figure, path: Path) -> None:
    with atomic(path) as partial:
        partial.write_bytes(png(figure))
