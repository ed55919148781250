"""Whether a label column holds one class for each node, several labels, or a quantity."""

import re
from collections.abc import Mapping

import numpy as np

from gcnpipe.inputs.numerals import NUMERAL
from gcnpipe.inputs.spelling import meaning

FEW_VALUES = 10  # up to here, numbers are taken for classes
SEPARATORS = "|;,/+"


def separator_of(labels: Mapping[str, int]) -> str | None:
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


def is_quantity(labels: Mapping[str, int]) -> bool:
    """Are these labels, given with their counts, measurements rather than class numbers?

    Class numbers count up from 0 or 1 with few gaps, and one class's size says nothing of the
    next one's. A quantity starts anywhere, and its histogram is smooth.
    """
    numerals = [re.sub(r"[$€£¥%\s]", "", label) for label in map(meaning, labels)]
    if len(labels) <= FEW_VALUES or not all(map(NUMERAL.fullmatch, numerals)):
        return False
    if not all(map(str.isdecimal, numerals)):
        return True
    values = np.array(numerals, float)
    if values.min() > 1 or values.max() > 1.25 * len(values):
        return True
    heights = np.sqrt(list(labels.values()))[values.argsort()]
    uneven = heights.std() > 1  # chance alone spreads the root of a count by a half
    return bool(uneven and np.diff(heights).var() < heights.var())
