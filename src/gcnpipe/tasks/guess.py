"""Whether the labels are one class for each node, several labels, or a quantity."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from gcnpipe.data.arrow import has_text
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.schema import PrepareParams
from gcnpipe.inputs.numerals import NUMERAL
from gcnpipe.inputs.spelling import meaning
from gcnpipe.tasks.markers import LabelCells, is_sentinel, looks_like_marker

FEW_VALUES = 10  # up to here, numbers are taken for classes
MANY_VALUES = 50  # from here, scattered numbers are taken for a quantity
SEPARATORS = "|;,/+"


def plausible_tasks(labels: LabelColumns, params: PrepareParams) -> list[str]:
    """One task, or two if the labels read both ways."""
    if labels.cells.num_columns > 1 or not has_text(labels.first):
        return ["multilabel"]
    sizes = LabelCells.of(labels.first, params, labels.where()).sizes
    sizes = {label: size for label, size in sizes.items() if not looks_like_marker(label)}
    numerals = [re.sub(r"[$€£¥%\s]", "", label).replace("−", "-") for label in sizes]
    if not all(map(NUMERAL.fullmatch, numerals)):
        return ["multilabel" if separator_of(sizes) else "classification"]
    if len(sizes) <= FEW_VALUES:
        return ["classification"]
    counts = dict(zip(numerals, sizes.values(), strict=True))
    counts = {meaning(n): size for n, size in counts.items() if not is_sentinel(n, numerals)}
    return _tasks_for_whole_numbers(counts) if all(map(str.isdecimal, counts)) else ["regression"]


def separator_of(labels: Collection[str]) -> str | None:
    """The mark between several labels in a cell, if the same few labels combine in many ways."""
    for mark in SEPARATORS:
        lists = [split_labels(label, mark) for label in labels]
        parts = {meaning(part) for parts in lists for part in parts}
        combinations = {frozenset(map(meaning, parts)) for parts in lists}
        if any(len(parts) > 1 for parts in lists) and len(parts) < len(combinations):
            return mark
    return None


def split_labels(cell: str, separator: str) -> list[str]:
    """`a|b` and `['a', 'b']` both give a and b."""
    parts = (part.strip().strip("'\"") for part in cell.strip("[]{}").split(separator))
    return [part for part in parts if part]


def _tasks_for_whole_numbers(counts: Mapping[str, int]) -> list[str]:
    """Class numbers count up from 0 or 1 with few gaps, and one class's size says nothing of the
    next one's. A quantity starts anywhere, and its histogram is smooth.
    """
    values = np.array(list(counts), float)
    heights = np.sqrt(list(counts.values()))[values.argsort()]
    uneven = heights.std() > 1  # chance alone spreads the root of a count by a half
    smooth = uneven and np.diff(heights).var() < heights.var()
    gapless = np.ptp(values) < 1.25 * len(values)
    if gapless and values.min() <= 1:
        if not smooth:
            return ["classification"]
        # A count peaks anywhere. Classes that were numbered by their size peak at the first.
        return ["classification", "regression"] if heights.argmax() == 0 else ["regression"]
    rarely_repeated = len(values) >= MANY_VALUES or heights.min() == 1
    return (
        ["regression"] if gapless or smooth or rarely_repeated else ["classification", "regression"]
    )
