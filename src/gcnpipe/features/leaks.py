"""Catch a column that gives the label away. A model would read it and learn nothing."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.words import respell

SAMPLE = 50_000  # labelled nodes to look at
EVIDENCE = 5  # nodes outside the largest class; with fewer, a match could be chance
ONE_CLASS_EVIDENCE = 20  # more, as every class is a chance to match
SLACK = 0.02  # share of those nodes on which a copy may disagree
MOST_OF_A_CLASS = 0.7


class Leak(NamedTuple):
    column: str
    is_copy: bool  # or else it is only set for most of one class, and for hardly any other node


def find_leaks(
    columns: Columns, kinds: Mapping[str, str], nodes: Array, labels: Array
) -> list[Leak]:
    """The columns among `kinds` that give away the `labels` of these `nodes`."""
    if not kinds or not len(nodes):
        return []
    sample = np.sort(np.random.default_rng(0).permutation(len(nodes))[:SAMPLE])
    nodes, labels, found = nodes[sample], labels[sample], []
    for name, kind in kinds.items():
        if kind in ("ignore", "list"):
            continue
        column = columns.all[name].take(nodes)
        as_they_are = kind == "number" and not pa.types.is_nested(column.cells.type)
        cells = column.cells if as_they_are else respell(column.text)
        codes = cells.dictionary_encode(null_encoding="encode").indices.to_numpy()
        blank = cells.is_null(nan_is_null=True).to_numpy(zero_copy_only=False)
        default = codes == np.bincount(codes).argmax()  # such as 0, "none" or a blank
        if _restates(codes, labels) or _flags(blank, labels):
            found.append(Leak(name, is_copy=True))
        elif _follows_a_class(~blank, labels) or _follows_a_class(~default & ~blank, labels):
            found.append(Leak(name, is_copy=False))
    return found


def _follows_a_class(is_set: Array, labels: Array) -> bool:
    """Is it set for most of one class and hardly anyone else, like a fraud's chargeback?"""
    theirs = labels == np.bincount(labels[is_set], minlength=1).argmax()
    hits, strays = np.sum(is_set & theirs), np.sum(is_set & ~theirs)
    fewer = min(hits, np.sum(~theirs))
    enough = fewer >= ONE_CLASS_EVIDENCE / 2 and hits >= MOST_OF_A_CLASS * theirs.sum()
    return bool(enough and strays <= SLACK * fewer)


def _restates(codes: Array, labels: Array) -> bool:
    """Do the codes stand one for one for the classes, or flag exactly one of them?"""
    sizes = np.bincount(labels)
    if codes.max() == 1 and _flags(codes == 1, labels):
        return True
    pairs, counts = np.unique(codes.astype(np.int64) * len(sizes) + labels, return_counts=True)
    explained = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(explained, pairs // len(sizes), counts)
    # Each value beyond one per class counts as a miss, or a column of unique values would match.
    misses = len(labels) - explained.sum() + max(0, len(explained) - np.count_nonzero(sizes))
    minority = len(labels) - sizes.max()
    return bool(minority >= EVIDENCE and misses <= SLACK * minority)


def _flags(marked: Array, labels: Array) -> bool:
    """Are the marked nodes, or the others, exactly one class?"""
    for flagged in (marked, ~marked):
        theirs = labels == np.bincount(labels[flagged], minlength=1).argmax()
        fewer = min(theirs.sum(), (~theirs).sum())
        if fewer >= ONE_CLASS_EVIDENCE and (flagged != theirs).sum() <= SLACK * fewer:
            return True
    return False
