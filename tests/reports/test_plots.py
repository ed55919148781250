from itertools import pairwise

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from gcnpipe.reports import charts, plots
from gcnpipe.reports.curves import read_curves
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.quantity.bands import equal_bands
from gcnpipe.tasks.reliability import Reliability

pytestmark = pytest.mark.filterwarnings("error")
WORDS = Classes.presentation.confusion


def assert_nothing_is_cut_off(figure):
    with plots.style():
        drawn = figure.get_tightbbox(FigureCanvasAgg(figure).get_renderer())
    assert figure.bbox_inches.contains(*drawn.min) and figure.bbox_inches.contains(*drawn.max)


@pytest.mark.parametrize("size", [2, 7, 200])
@pytest.mark.parametrize(
    "name", ["{}", "A rather long name for class number {}", "WOMEN_HOMEWARE_{}"]
)
def test_the_confusion_matrix_reads_at_any_size(size, name):
    counts = np.eye(size, dtype=int) * 1234
    counts[0] = 0  # a class with no test node
    figure = plots.confusion(counts, [name.format(number) for number in range(size)], WORDS)
    assert_nothing_is_cut_off(figure)
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(boxes))
    written = [text.get_text() for text in figure.axes[0].texts].count("1234")
    assert written == (size - 1 if size < 200 else 0)


@pytest.mark.parametrize("epochs", [1, 300])
def test_curves_show_both_parts_of_the_table(tmp_path, epochs):
    rows = "".join(f"{epoch},2,3,0.5,0.25\n" for epoch in range(1, epochs + 1))
    table = tmp_path / "curves.csv"
    table.write_text(f"epoch,train_loss,validation_loss,train_accuracy,validation_accuracy\n{rows}")
    figure = plots.curves(read_curves(table), best_epoch=1)
    heights = [[line.get_ydata()[-1] for line in axes.lines[:2]] for axes in figure.axes]
    assert heights == [[2, 3], [0.5, 0.25]]
    assert_nothing_is_cut_off(figure)


@pytest.mark.parametrize(
    ("rows", "dots"), [([1], [(0.25, 0.5)]), (slice(None), [(0.25, 0.5), (0.75, 0.5)])]
)
def test_the_reliability_diagram_puts_a_classs_probability_across(rows, dots):
    bins = Reliability.of(np.arange(20_000) % 2, np.tile([0.75, 0.25], (20_000, 1)))
    chart = charts.reliability(bins, rows, "the class")
    assert [point[:2] for point in chart.points(chart.series[1])] == dots


def test_any_class_name_is_drawn_quietly_and_gives_the_same_bytes(tmp_path):
    for name in "ab":
        figure = plots.confusion(np.eye(3, dtype=int), [r"$\oops$", "日本語", "two\nlines"], WORDS)
        plots.save(figure, tmp_path / f"{name}.png")
    assert (tmp_path / "a.png").read_bytes() == (tmp_path / "b.png").read_bytes()


def test_curves_of_r2_go_below_zero_and_are_no_percentages():
    names = "epoch", "train_loss", "validation_loss", "train_r2", "validation_r2"
    history = dict.fromkeys(names[:3], np.arange(30)) | dict.fromkeys(names[3:], np.full(30, -0.7))
    figure = plots.curves(history, 1)
    axes = figure.axes[1]
    assert axes.get_title("left") == "R²" and axes.get_ylim()[0] < -0.7
    assert not any("%" in label.get_text() for label in axes.get_yticklabels())


SHAPES = {
    "tiny": lambda z: 1e-9 * z,
    "huge": lambda z: 1e12 * (5 + z),
    "offset": lambda z: 2020 + z / 100,
    "heavy": lambda z: np.exp(4 * z),
    "heavy both ways": lambda z: 1e4 * np.sinh(3 * z),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_numbers_spread_over_axes_and_bands_that_tell_them_apart(make_regression, shape):
    results = make_regression(shape=shape)
    target, truth, answers = results.target, results.split["test"].targets, results.test_answers
    chart = charts.predicted_against_true(target, truth, answers)
    ticks = [float(name.replace(",", "")) for name in chart.y.ticks.values()]
    assert len(ticks) >= 2
    np.testing.assert_allclose(target.scale.encode(np.array(ticks)), [*chart.y.ticks], atol=1e-5)
    assert np.ptp(np.quantile(chart.y.place(chart.series[1].y), [0.25, 0.75])) > 0.1

    counts, names = target.confusion(truth, answers)
    assert len(set(names)) == 8 and counts.sum(1).min() > len(truth) / 12
    assert_nothing_is_cut_off(plots.confusion(counts, names, target.presentation.confusion))


def test_numbers_that_are_mostly_zero_still_fill_several_bands():
    claims = np.r_[np.zeros(950), np.arange(1, 51) * 40]
    cuts, names = equal_bands(claims)
    assert len(names) >= 3 and np.bincount(np.digitize(claims, cuts), minlength=len(names)).all()
