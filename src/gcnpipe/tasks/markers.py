"""Labels such as `unknown` and `NULL`, which people type for a node that has no label."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from shlex import quote
from typing import Self

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.numerals import NO_VALUE
from gcnpipe.inputs.spelling import YES_AND_NO, distinct, meaning, truth

_NO_LABEL = re.compile(
    rf"{NO_VALUE}|^(unlabell?ed|undefined|not[ _-](available|labell?ed|known)|tbd|n\.a\.?"
    r"|\((blank|empty|null)\))$"
)
_REGION = re.compile(r"\b(europe|asia|africa|americas?|oceania|middle east|emea|apac|latam)\b")
_NEGATIVE = re.compile(r"-(1|2|100|9+)")
SENTINEL = re.compile(rf"{_NEGATIVE.pattern}|9+")  # as -1 beside 0 and 1, or 999 beside 1 to 5


@dataclass(frozen=True)
class LabelCells:
    """A label column's distinct cells, and how many nodes have each."""

    codes: Array  # [N] positions in `cells`
    cells: list[str]
    sizes: dict[str, int]  # without the blanks, and what `prepare.unlabelled` lists
    where: str
    idle: list[str]  # a line for each entry of that list which marks nothing

    @classmethod
    def of(cls, column: Column, params: PrepareParams, where: str) -> Self:
        codes, cells = distinct(column, where)
        counts: Counter[str] = Counter()
        for cell, count in zip(cells, np.bincount(codes % len(cells)).tolist(), strict=False):
            counts[cell] += count
        listed = {meaning(str(marker)): marker for marker in params.unlabelled}
        meanings = {cell: meaning(cell) if listed else cell for cell in counts}
        sizes = {cell: n for cell, n in counts.items() if meanings[cell] not in {"", *listed}}
        idle = [marker for word, marker in listed.items() if word not in meanings.values()]
        notes = [f"No label is {marker!r}, so that --unlabelled marks nothing" for marker in idle]
        return cls(codes, cells, sizes, where, notes)

    def without(self, markers: list[str]) -> dict[str, int]:
        return {cell: size for cell, size in self.sizes.items() if cell not in markers}

    def said(self, markers: list[str]) -> list[str]:
        return [
            f"The label {marker!r} is taken to mean unlabelled ({self.sizes[marker]:,} nodes)"
            for marker in markers
        ]


def looks_like_marker(label: str) -> bool:
    return bool(_NO_LABEL.match(label.lower() if label.isascii() else meaning(label)))


def find_markers(
    labels: Collection[str], params: PrepareParams, where: str, one_each: bool = True
) -> list[str]:
    """Those of `labels` that mean no label. `one_each` is false if a cell may list several."""
    vouched = {meaning(str(name)) for name in params.classes}
    unvouched = [label for label in labels if meaning(label) not in vouched]
    markers = [label for label in unvouched if looks_like_marker(label)]
    others = [label for label in labels if label not in markers]
    numbers = [label for label in others if any(map(str.isdigit, label))]
    if len(set(map(meaning, numbers))) == 1:  # -1 beside words
        markers += [n for n in numbers if n in unvouched and _NEGATIVE.fullmatch(meaning(n))]
        others = [label for label in others if label not in markers]
    doubtful = [marker for marker in markers if _may_be_a_class(marker, others)]
    doubtful += [label for label in unvouched if is_sentinel(label, others)]
    doubtful += [label for label in _third_values(others) if one_each and label in unvouched]
    if doubtful and not params.recorded:
        label = doubtful[0]
        raise UserError(
            f"{where}: {label!r} may be a class, or may mean that the label is unknown. Say which: "
            f"--unlabelled={quote(label)} or --class={quote(label)} "
            "(prepare.unlabelled or prepare.classes)."
            + ("" if one_each else " For a node that has none of the labels, write [] instead.")
        )
    return [marker for marker in markers if marker not in doubtful]  # later, it is a new class


def _third_values(labels: list[str]) -> list[str]:
    """What stands beside yes and no, such as U, unless it is the class number after 0 and 1."""
    answers = {meaning(label) for label in labels if truth(label) is not None}
    rest = [label for label in labels if truth(label) is None]
    words = set(map(meaning, rest))
    has_both = any(answers & yes and answers & no for yes, no in YES_AND_NO)
    return rest if has_both and len(words) == 1 and answers | words != {"0", "1", "2"} else []


def _may_be_a_class(marker: str, others: list[str]) -> bool:
    """It may if it is an ordinary word, or a code like the others, as NA is beside EU and APAC."""
    if len(others) == 1 or meaning(marker) == "none":
        return True
    if all(truth(other) is not None for other in others):
        return False
    if any(map(str.isdigit, marker)):
        return False
    if not any(map(str.isalpha, marker)):  # as - is beside +
        return any(not any(map(str.isalnum, other)) for other in others)
    codes = [other for other in others if len(other) == 2 or (other.isupper() and len(other) <= 5)]
    regions = any(_REGION.search(meaning(other)) for other in others)
    return len(marker) == 2 and (regions or 2 * sum(map(str.isalpha, codes)) > len(others))


def is_sentinel(label: str, labels: Collection[str]) -> bool:
    """Is it a number that stands apart from two or more others, none of them negative?"""
    if not label.startswith(("-", "9")) or not SENTINEL.fullmatch(number := meaning(label)):
        return False
    others = set(map(meaning, labels)) - {number}
    if len(others) < 2 or not all(re.fullmatch(r"\d+(\.\d+)?", other) for other in others):
        return False
    return int(number) < 0 or int(number) > 2 * max(map(float, others))
