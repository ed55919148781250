"""Tell what kind of thing a column holds, and fit the encoder for that kind."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.graph.columns import MENTIONS_ID
from gcnpipe.preprocessing.columns.column import Column, Columns, filled, matches
from gcnpipe.preprocessing.columns.dates import DATE, Date, is_dated
from gcnpipe.preprocessing.columns.lists import Tags, is_list, to_vectors, vector_width
from gcnpipe.preprocessing.columns.numbers import (
    BOOLEAN,
    NUMBER,
    Number,
    is_numeric,
    to_numbers,
)
from gcnpipe.preprocessing.columns.vectors import Vector
from gcnpipe.preprocessing.columns.words import Category, Text

AnyEncoder = Number | Category | Date | Text | Tags | Vector

SAMPLE = 10_000  # cells enough to tell a kind
NEARLY_ALL = 0.9
CODE = r"^0\d+$|^\d+\.\d\d?\.\d|^(\d+\.){3}\d+$"  # 007, a version or an IP address


def _fit_boolean(column: Column) -> Number:
    values = to_numbers(column)
    column.refuse_cell(~np.isin(np.nan_to_num(values), [0, 1]), "which is neither true nor false.")
    return Number.learn(values)


def _fit_list(column: Column) -> Tags | Vector:
    width = vector_width(column)
    return Vector.learn(to_vectors(column, width)) if width else Tags.fit(column)


FITS: dict[str, Callable[[Column], AnyEncoder]] = {
    "number": Number.fit,
    "boolean": _fit_boolean,
    "category": Category.fit,
    "date": Date.fit,
    "text": Text.fit,
    "list": _fit_list,
}


def column_kinds(columns: Columns, named: Mapping[str, str]) -> dict[str, str]:
    """Each column's kind: the one that `named` gives it, or else the one it looks like."""
    given = {}
    for name, kind in named.items():
        if column := columns.get(name):
            given[column.name] = kind
        else:
            raise UserError(
                f"prepare.columns names {name!r}, which is not a feature column of the nodes. "
                + (suggest(name, columns.all) if columns.all else "Remove it.")
            )
    return {name: given.get(name) or infer(column) for name, column in columns.all.items()}


def infer(column: Column) -> str:
    kind = column.cells.type
    if is_list(kind):
        return "list"
    opaque = pa.types.is_nested(kind) or pa.types.is_binary(kind)
    if opaque or column.cells.null_count == len(column.cells):
        return "ignore"
    if pa.types.is_boolean(kind):
        return "boolean"
    if is_dated(kind):
        return "date"
    rows = np.flatnonzero(filled(column.cells))
    sample = column.take(rows[:: 1 + len(rows) // SAMPLE])
    if MENTIONS_ID.search(column.name) and (distinct := len(sample.cells.unique())) > 2:
        return "ignore" if 2 * distinct > len(sample.cells) else "category"
    if is_numeric(kind):
        return "ignore" if _numbers_the_rows(column) else "number"
    is_constant = len(sample.cells.unique()) == 1 and len(column.cells.unique()) == 1
    return "ignore" if is_constant else _infer_from_text(sample)


def _infer_from_text(column: Column) -> str:
    values = column.values.drop_null()
    if not len(values):
        return "ignore"
    if matches(values, f"{BOOLEAN}|^[01]$").all():
        return "boolean"
    distinct = len(values.unique())
    # The other cells are then mistakes, which the encoder names. Categories repeat: 1, 2, 3, 4+.
    enough = NEARLY_ALL if 2 * distinct <= len(values) else 0.6
    if matches(values, DATE).mean() >= enough:
        return "date"
    if matches(values, NUMBER).mean() >= enough and not matches(values, CODE).any():
        return "number"
    bracketed, piped = matches(values, r"(?s)^\[.*\]$"), matches(values, r"\S\|\S")
    if bracketed.mean() >= NEARLY_ALL or piped.mean() > 0.2:  # a list of one has no pipe
        return "list"
    spaces = pc.mean(pc.count_substring(values, " ")).as_py()
    if spaces >= 3 or (spaces >= 0.5 and distinct > 50):  # sentences, or many short phrases
        return "text"
    return "ignore" if distinct > max(20, NEARLY_ALL * len(values)) else "category"  # a second ID


def _numbers_the_rows(column: Column) -> bool:
    """Is it 0..N-1 or 1..N in any order, like the index that pandas saves?"""
    values = to_numbers(column)
    if len(values) < 10 or values.min() not in (0, 1) or np.ptp(values) != len(values) - 1:
        return False
    return bool((np.diff(np.sort(values)) == 1).all())
