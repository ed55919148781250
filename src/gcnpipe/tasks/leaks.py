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
    if _follows_a_class(filled, labels) or _follows_a_class(filled & ~default, labels):
        return "filled in later"
    return None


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
