"""The hidden layer in two dimensions."""

import colorsys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.predictions import Predictions
from gcnpipe.reports import plots
from gcnpipe.tasks.presentation import Groups
from gcnpipe.tasks.target import Target

MAX_POINTS = 3000  # t-SNE takes about two seconds, and more dots would only hide each other
LEGEND_CLASSES = 20
PALETTE = ("#2563a8", "#e07b22", "#2a9d74", "#d1435b", "#8661c1", "#d9b310", "#3fb8d8", "#8a5a3c")


def class_colour(number: int) -> str:
    if number < len(PALETTE):
        return PALETTE[number]
    hue = number * 0.618034 % 1  # the golden ratio keeps successive hues far apart
    return to_hex(colorsys.hls_to_rgb(hue, (0.3, 0.5, 0.7)[number % 3], 0.6))


def group_colours(groups: Groups) -> dict[int, str]:
    """The groups that occur, from low to high or else commonest first, so rare ones lie on top."""
    commonest = [number for number, _ in Counter(groups.members.tolist()).most_common()]
    if groups.ordered:
        shades = colormaps["viridis"](np.linspace(0, 0.95, len(groups.names)))
        return {number: to_hex(shades[number]) for number in sorted(commonest)}
    return {number: class_colour(number) for number in commonest}


@dataclass(frozen=True)
class EmbeddingMap:
    nodes: Array  # [n] node numbers, ascending: all of them, or a seeded sample
    points: Array  # [n, 2] between 0 and 1
    predicted: Array  # in the form of `Examples.targets`

    @classmethod
    def fit(cls, predictions: Predictions, target: Target, subjects: Array | None = None) -> Self:
        """Of the `subjects`, if only some nodes are predicted for."""
        from sklearn.manifold import TSNE
        from threadpoolctl import threadpool_limits

        pool = np.arange(len(predictions)) if subjects is None else subjects
        size = len(pool)
        nodes = np.sort(np.random.default_rng(0).choice(pool, min(size, MAX_POINTS), replace=False))
        tsne = TSNE(
            perplexity=min(20, size / 3),
            max_iter=400,  # with this angle, as true to near neighbours in under half the time
            angle=1.0,
            init="random",  # PCA fails on a hidden layer that has collapsed to one point
            random_state=0,
        )
        with threadpool_limits(1):  # threads would add floats in an order that varies
            points = tsne.fit_transform(predictions.embeddings[nodes])
        points -= points.min(0)
        points /= np.maximum(points.max(0), np.finfo(np.float32).tiny)
        return cls(nodes, points, target.answer(predictions, nodes).predicted)

    @plots.style()
    def figure(self, groups: Groups) -> Figure:
        figure = Figure((8.4, 6))
        axes = plots.add_axes(figure, 0.3, 0.2, 5.8, 5.35)
        colours = group_colours(groups)
        dots = []
        for number, colour in colours.items():
            x, y = self.points[groups.members == number].T
            dots.append(axes.scatter(x, y, 9, colour, lw=0, alpha=0.8))
        names = [plots.shorten(groups.names[number]) for number in list(colours)[:LEGEND_CLASSES]]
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
        axes.set_title(f"t-SNE of the hidden layer, {len(self.nodes):,} nodes")
        axes.set_axis_off()
        axes.invert_yaxis()  # the same way up as in the report
        return figure

    def save(self, path: Path) -> None:
        save_arrays(path, nodes=self.nodes, points=self.points, predicted=self.predicted)

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if the examples have no embeddings."""
        return cls(**arrays) if (arrays := load_arrays(path)) else None
