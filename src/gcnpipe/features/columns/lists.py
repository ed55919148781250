"""Columns whose cells are lists: real ones, or text such as `[1, 2]`, `['a', 'b']` and `a|b`."""

from dataclasses import replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.matrices import Matrix
from gcnpipe.features.columns.column import Column, Encoder, filled
from gcnpipe.features.columns.numbers import is_numeric, to_numbers
from gcnpipe.features.columns.words import commonest, indicators
from gcnpipe.inputs.numerals import is_number, matches


class Tags(Encoder, frozen=True):
    """One feature for each item that the lists hold."""

    items: list[str]

    @classmethod
    def fit(cls, column: Column) -> Self:
        return cls(commonest(_items(column, to_lists(column)).text))

    def transform(self, column: Column) -> Matrix:
        lists = to_lists(column)
        owners = np.repeat(np.arange(len(lists)), list_lengths(lists))
        return indicators(_items(column, lists).text, owners, len(lists), self.items)

    def names(self, column: str) -> list[str]:
        return [f"{column} has {item}" for item in self.items]


def is_list(kind: pa.DataType) -> bool:
    types = pa.types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def to_lists(column: Column) -> pa.Array:
    if is_list(column.cells.type):
        return column.cells
    text = pc.utf8_trim(column.text, "[](){} \n")
    text = pc.if_else(pc.equal(text, ""), None, text)
    # NumPy prints a list with only spaces between its items.
    spaced = matches(column.text, r"^\[[^,]*\]$").sum() == filled(column.text).sum()
    text = pc.replace_substring_regex(text, r"""^['"]|['"]$""", "")
    between = r"""['"]?\s*[,;|]\s*['"]?|['"]\s+['"]"""
    if spaced and not matches(column.text, r"""['";|]""").any():
        between = r"\s+"
    return pc.split_pattern_regex(text, between)


def vector_width(column: Column) -> int | None:
    """The length of the lists, if they hold numbers by position rather than tags."""
    lists = _number_lists(column)
    lengths, items = list_lengths(lists), _items(column, lists[:1000])
    if not is_numeric(items.cells.type) and not is_number(items.values.drop_null()).all():
        return None
    width = int(lengths.max())
    uneven = (lengths > 0) & (lengths < width)
    if uneven.any() and (to_numbers(items) % 1 > 0).any():
        column.refuse_cell(uneven, f"where other rows hold {width} numbers.")
    return None if uneven.any() or not width else width


def to_vectors(column: Column, width: int) -> Array:
    """The lists as rows [N, width], NaN where a list is missing."""
    lists = _number_lists(column)
    lengths = list_lengths(lists)
    column.refuse_cell((lengths > 0) & (lengths != width), f"where {width} numbers should be.")
    matrix = np.full((len(lists), width), np.nan, np.float32)
    for rows in chunks(len(lists), width):
        part = Column(column.name, lists[rows], column.ids and column.ids[rows])
        matrix[rows][lengths[rows] > 0] = to_numbers(_items(part, part.cells)).reshape(-1, width)
    return matrix


def _number_lists(column: Column) -> pa.Array:
    """Among vectors, a cell such as N/A is a missing one. Among tags it would be a tag."""
    return to_lists(column if is_list(column.cells.type) else replace(column, cells=column.values))


def list_lengths(lists: pa.Array) -> Array:
    return pc.list_value_length(lists).fill_null(0).to_numpy()


def _items(column: Column, lists: pa.Array) -> Column:
    """Every list's items, end to end."""
    owners = np.repeat(np.arange(len(lists), dtype=np.int32), list_lengths(lists))
    return Column(column.name, lists.flatten(), pa.DictionaryArray.from_arrays(owners, column.ids))
