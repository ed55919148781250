"""Catch a column that merely restates the label. A model would read it and learn nothing."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from gcnpipe.core.arrays import Array
from gcnpipe.preprocessing.columns.column import Columns
from gcnpipe.preprocessing.columns.words import respell

SAMPLE = 50_000  # labelled nodes to look at
EVIDENCE = 5  # nodes outside the largest class; with fewer, a match could be chance
ONE_CLASS_EVIDENCE = 20  # more, as every class is a chance to match
SLACK = 0.02  # share of those nodes on which a copy may disagree


def restating_columns(
    columns: Columns,
    nodes: Array,
    labels: Array,
    kinds: Mapping[str, str],
    named: Mapping[str, str],
) -> list[str]:
    """The columns that spell out the `labels` of these `nodes`.

    A column whose kind the user `named` is let off unless it is an exact copy.
    """
    if not kinds or not len(nodes):
        return []
    sample = np.sort(np.random.default_rng(0).permutation(len(nodes))[:SAMPLE])
    trusted = {column.name for column in map(columns.get, named) if column}
    found = []
    for name, kind in kinds.items():
        if kind in ("ignore", "list"):
            continue
        column = columns.all[name].take(nodes[sample])
        as_they_are = kind == "number" and not pa.types.is_nested(column.cells.type)
        cells = column.cells if as_they_are else respell(column.text)
        codes = cells.dictionary_encode(null_encoding="encode").indices.to_numpy()
        blank = cells.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
        slack = 0 if name in trusted else SLACK
        if _restates(codes, labels[sample], slack) or _flags(blank, labels[sample], slack):
            found.append(name)
    return found


def _restates(codes: Array, labels: Array, slack: float) -> bool:
    """Do the codes stand one for one for the classes, or flag exactly one of them?"""
    sizes = np.bincount(labels)
    if codes.max() == 1 and _flags(codes == 1, labels, slack):
        return True
    pairs, counts = np.unique(codes.astype(np.int64) * len(sizes) + labels, return_counts=True)
    explained = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(explained, pairs // len(sizes), counts)
    # Each value beyond one per class counts as a miss, or a column of unique values would match.
    misses = len(labels) - explained.sum() + max(0, len(explained) - np.count_nonzero(sizes))
    minority = len(labels) - sizes.max()
    return bool(minority >= EVIDENCE and misses <= slack * minority)


def _flags(marked: Array, labels: Array, slack: float) -> bool:
    """Are the marked nodes, or the others, exactly one class?"""
    for flagged in (marked, ~marked):
        theirs = labels == np.bincount(labels[flagged], minlength=1).argmax()
        fewer = min(theirs.sum(), (~theirs).sum())
        if fewer >= ONE_CLASS_EVIDENCE and (flagged != theirs).sum() <= slack * fewer:
            return True
    return False
