"""The predictions that the report lists, each with its neighbours and its main reasons."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array

MOST, FEWEST, CELLS = 5000, 500, 100_000  # cards, and cards times outputs
NEIGHBOURS, REASONS = 8, 3  # on a card
COLUMNS = 16  # that are tried as reasons


class Card(msgspec.Struct, frozen=True, array_like=True):
    id: str
    predicted: str
    score: str
    label: str  # if it is known, with the part of the split
    reasons: list[str]
    degree: int
    neighbours: list[str]
    suggestions: list[str] = []


class Cards(msgspec.Struct, frozen=True):
    total: int  # of which these are the first
    ranked_by: str
    score_heading: str
    unlabelled: int  # so many of the total come first
    measured: bool  # were the reasons found by running the model without them?
    rows: list[Card]
    ends: tuple[str, str] | None = None  # the two kinds of node that links join, if they differ

    def save(self, path: Path) -> None:
        write_json(path, msgspec.to_builtins(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        return msgspec.convert(read_json(path), cls)


def most_cards(outputs: int) -> int:
    return int(np.clip(CELLS // outputs, FEWEST, MOST))


def measured_reasons(
    rows: Array,
    typical: Array,
    names: list[str],
    relied_on: list[str],
    value: Callable[[Array], Array],
    two_sided: bool = False,
) -> list[list[str]]:
    """The columns of each row without which `value` falls most. Without is at the typical value."""
    columns, before = [names.index(name) for name in relied_on[:COLUMNS]], value(rows)
    effects = np.empty((len(rows), len(columns)))
    for place, column in enumerate(columns):
        effects[:, place] = before - value(np.where(np.arange(len(names)) == column, typical, rows))
    effects = abs(effects) if two_sided else effects
    return worded(effects, rows[:, columns] > typical[columns], relied_on)


def worded(effects: Array, is_high: Array, names: list[str]) -> list[list[str]]:
    """For each row of effects [n, K], the strongest few."""
    order = np.argsort(-effects, axis=1, kind="stable")[:, :REASONS].tolist()
    floors = 0.1 * effects.max(1, initial=0)
    return [
        [_reason(names[c], is_high[row, c]) for c in columns if effects[row, c] > floors[row]]
        for row, columns in enumerate(order)
    ]


def _reason(name: str, is_high: bool) -> str:
    if " = " in name and " of " not in name:  # a category's own value
        return name if is_high else name.replace(" = ", " ≠ ", 1)
    return f"{name}: {'high' if is_high else 'low'}"
