"""Whether the labels are one class for each node, several labels, or a quantity."""

import re
from collections.abc import Collection, Mapping
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrow import has_text
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.numerals import is_valid_number
from gcnpipe.inputs.spelling import meaning
from gcnpipe.tasks.markers import LabelCells, is_sentinel, looks_like_marker

FEW_VALUES = 10  # up to here, numbers are taken for classes
MANY_VALUES = 50  # from here, evenly spread numbers may be a score
FEW_NODES = 10  # for each value; classes have more
SEPARATORS = "|;,/+ "
_QUOTED = r"'[^']*'|\"[^\"]*\""
_QUOTED_LIST = re.compile(rf"[\[{{(]\s*(({_QUOTED})[,\s]*)*[\]}})]")  # ['a', 'b'], or []


def plausible_tasks(labels: LabelColumns, params: PrepareParams) -> list[str]:
    """One task, or two if the labels read both ways."""
    if labels.cells.num_columns > 1 or not has_text(labels.first):
        return ["multilabel"]
    sizes = LabelCells.of(labels.first, params, labels.where()).sizes
    sizes = {label: size for label, size in sizes.items() if not looks_like_marker(label)}
    numeric = is_valid_number(pa.array(list(sizes), pa.string()))
    words = list(compress(sizes, ~numeric))
    if any(map(_QUOTED_LIST.fullmatch, words)):
        return ["multilabel"]
    if words and (mark := separator_of(sizes)) and any(mark in word for word in words):
        return ["multilabel"]
    numbers = list(compress(sizes, numeric))
    if numbers and not words and max(sizes.values()) <= 2 and len(numbers) <= FEW_VALUES:
        return _tasks_for_a_handful(set(map(meaning, numbers)))
    if len(numbers) <= FEW_VALUES or len(words) > len(numbers) / 10:  # fewer words are mistakes
        return ["classification"]
    counts = {meaning(n): sizes[n] for n in numbers if not is_sentinel(n, numbers)}
    return _tasks_for_whole_numbers(counts) if all(map(str.isdecimal, counts)) else ["regression"]


def separator_of(labels: Collection[str]) -> str | None:
    """The mark between several labels in a cell, if the same few labels combine in many ways."""
    for mark in SEPARATORS:
        if not any(mark in label for label in labels):
            continue
        lists = {tuple(map(meaning, split_labels(label, mark))) for label in labels}
        parts, combinations = set(chain(*lists)), set(map(frozenset, lists))
        combine = any(len(parts) > 1 for parts in lists) and len(parts) < len(combinations)
        if mark == " ":  # the words of `very good` neither all stand alone nor change places
            alone = all((part,) in lists for part in parts)
            combine = (combine and alone) or 1.2 * len(combinations) <= len(lists)
        if combine:
            return mark
    return None


def split_labels(cell: str, separator: str) -> list[str]:
    """`a|b` and `['a', 'b']` both give a and b."""
    quoted = _QUOTED_LIST.fullmatch(cell)
    parts = re.findall(_QUOTED, cell) if quoted else cell.strip("[]{}").split(separator)
    return [name for part in parts if (name := part.strip().strip("'\""))]


def _tasks_for_a_handful(numbers: set[str]) -> list[str]:
    """So few labels have few values whatever they are. Only small numbers pass for classes."""
    if not all(number.removeprefix("-").isdecimal() for number in numbers):
        return ["regression"]
    values = [int(number) for number in numbers if not is_sentinel(number, numbers)]
    is_plain = len(values) < 2 or max(map(abs, values)) <= FEW_VALUES
    return ["classification"] if is_plain else ["classification", "regression"]


def _tasks_for_whole_numbers(counts: Mapping[str, int]) -> list[str]:
    """Class numbers count up from 0 or 1 with few gaps, and one class's size says nothing of the
    next one's. A quantity starts anywhere, and its histogram is smooth or thin.
    """
    classes, quantity, either = ["classification"], ["regression"], ["classification", "regression"]
    values = np.array(list(counts), float)
    heights = np.sqrt(list(counts.values()))[values.argsort()]
    uneven = heights.std() > 1  # chance alone spreads the root of a count by a half
    smooth = uneven and np.diff(heights).var() < heights.var()
    jagged, many = uneven and not smooth, len(values) >= MANY_VALUES
    typical = np.median(heights) ** 2  # nodes a value

    if np.ptp(values) >= 1.25 * len(values):  # with gaps, as codes have too
        if not many:
            return either if typical > 2 or jagged else quantity
        one_length = len(set(map(len, counts))) == 1
        return (
            either if not smooth and (typical >= FEW_NODES or (jagged and one_length)) else quantity
        )
    if smooth:  # a count peaks anywhere; classes that were numbered by size peak at one end
        return either if max(heights[0], heights[-1]) >= 0.85 * heights.max() else quantity
    if many and not jagged and typical < FEW_NODES:
        return quantity
    if values.min() <= 1:
        return classes if jagged or (not many and typical > 2) else either
    return (
        either if jagged or len(values) <= 3 * FEW_VALUES or values.min() % 100 <= 1 else quantity
    )
