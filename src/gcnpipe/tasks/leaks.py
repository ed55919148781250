"""Whether a feature column gives a class away."""

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.tasks.target import Cells, Leak

EVIDENCE = 5  # nodes outside the largest class; with fewer, a match could be chance
ONE_CLASS_EVIDENCE = 20  # more, as every class is a chance to match
SLACK = 0.02  # share of those nodes on which a copy may disagree
MOST_OF_A_CLASS = 0.7


def class_leak(cells: Cells, labels: Array) -> Leak | None:
    if _restates(cells.codes, labels) or _flags(cells.blank, labels):
        return "copy"
    filled = ~cells.blank
    default = cells.codes == np.bincount(cells.codes).argmax()  # such as 0, "none" or a blank
    by_filling = (
        _marks_a_class(np.where(is_set, 0, -1), labels) for is_set in (filled, filled & ~default)
    )
    if any(by_filling) or _marks_a_class(cells.codes, labels, must_separate=True):
        return "filled in later"
    return None


def _marks_a_class(groups: Array, labels: Array, must_separate: bool = False) -> bool:
    """Does a group of nodes hold most of one class and hardly anyone else? Group -1 is none.

    A fraud's chargeback does, and so does the status `closed` among several others. But in an
    honest column, too, most of a large class may share a value that a rare class never has. So
    `must_separate` also asks that the nodes outside the group be mostly of other classes.
    """
    sizes, grouped = np.bincount(labels), groups >= 0
    group, label, hits = _pairs(groups[grouped], labels[grouped], len(sizes))
    strays = np.bincount(groups[grouped])[group] - hits
    missed, others = sizes[label] - hits, len(labels) - sizes[label]
    fewer = np.minimum(hits, others)
    pure = (fewer >= ONE_CLASS_EVIDENCE / 2) & (strays <= SLACK * fewer)
    most = hits >= MOST_OF_A_CLASS * sizes[label]
    return bool((pure & most & (2 * missed <= others if must_separate else True)).any())


def _pairs(codes: Array, labels: Array, classes: int) -> tuple[Array, Array, Array]:
    """Each code and label that occur together, and how often."""
    pairs, counts = np.unique(codes.astype(np.int64) * classes + labels, return_counts=True)
    return pairs // classes, pairs % classes, counts


def _restates(codes: Array, labels: Array) -> bool:
    """Do the codes stand one for one for the classes, or flag exactly one of them?"""
    sizes = np.bincount(labels)
    if codes.max() == 1 and _flags(codes == 1, labels):
        return True
    code, _, counts = _pairs(codes, labels, len(sizes))
    explained = np.zeros(codes.max() + 1, np.int64)
    np.maximum.at(explained, code, counts)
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
