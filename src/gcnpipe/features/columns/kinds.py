"""Tell what kind of thing a column holds, and fit the encoder for that kind."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrow import has_text
from gcnpipe.data.params import MENTIONS_ID, Content
from gcnpipe.features.columns.codes import are_codes, is_named_as_code
from gcnpipe.features.columns.column import Column, filled
from gcnpipe.features.columns.dates import DATE, Date, is_dated
from gcnpipe.features.columns.lists import Tags, is_list, to_vectors, vector_width
from gcnpipe.features.columns.numbers import BOOLEAN, Number, is_numeric, to_numbers
from gcnpipe.features.columns.sentences import Embedding
from gcnpipe.features.columns.vectors import Vector
from gcnpipe.features.columns.words import UNSPACED, Category, Text
from gcnpipe.inputs.numerals import is_number, matches

AnyEncoder = Number | Category | Date | Text | Embedding | Tags | Vector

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


class Guess(NamedTuple):
    kind: str  # a Kind, or an EdgeKind
    reason: str = ""  # why it is ignored, to follow "as they"


EMPTY, CONSTANT = Guess("ignore", "are empty"), Guess("ignore", "hold only one value")
AN_ID = Guess("ignore", "look like IDs, with hardly a value repeated")


def infer(column: Column) -> Guess:
    kind = column.cells.type
    if is_list(kind):
        return Guess("list")
    if column.cells.null_count == len(column.cells):
        return EMPTY
    if not has_text(column.cells) and not is_numeric(kind):
        return Guess("ignore", "hold records or raw bytes")
    if pa.types.is_boolean(kind):
        return Guess("boolean")
    if is_dated(kind):
        return Guess("date")
    sample = _sample(column)
    distinct = len(sample.cells.unique())
    code = AN_ID if 2 * distinct > len(sample.cells) else Guess("category")
    if MENTIONS_ID.search(column.name) and distinct > 2:
        return code
    if not is_numeric(kind):
        return CONSTANT if _is_constant(column) else _infer_from_text(sample)
    if _numbers_the_rows(column):
        return Guess("ignore", "only number the rows")
    return code if distinct > 2 and are_codes(column.name, to_numbers(sample)) else Guess("number")


def content(column: Column) -> Content:
    """What the column holds. Unlike its kind, that does not change as rows are added."""
    kind = column.cells.type
    if column.cells.null_count == len(column.cells):
        return "nothing"
    if is_dated(kind) or is_numeric(kind):
        return "dates" if is_dated(kind) else "numbers"
    if not has_text(column.cells):
        return "lists"
    values = _sample(column).values.drop_null()
    if not len(values):
        return "nothing"
    if _is_constant(column):
        return "one value"
    if matches(values, DATE).mean() > 0.5:
        return "dates"
    return "numbers" if (is_number(values) | matches(values, BOOLEAN)).mean() > 0.5 else "words"


def _is_constant(column: Column) -> bool:
    return len(column.cells[:SAMPLE].unique()) == 1 and len(column.cells.unique()) == 1


def _sample(column: Column) -> Column:
    rows = np.flatnonzero(filled(column.cells))
    return column.take(rows[:: 1 + len(rows) // SAMPLE])


def _infer_from_text(column: Column) -> Guess:
    values = column.values.drop_null()
    if not len(values):
        return EMPTY
    if matches(values, f"{BOOLEAN}|^[01]$").all():
        return Guess("boolean")
    distinct = len(values.unique())
    # The other cells are then mistakes, which the encoder names. Categories repeat: 1, 2, 3, 4+.
    enough = NEARLY_ALL if 2 * distinct <= len(values) else 0.6
    if matches(values, DATE).mean() >= enough:
        return Guess("date")
    coded = is_named_as_code(column.name) and matches(values, "^.{1,20}$").all()
    if is_number(values).mean() >= enough and not (coded or matches(values, CODE).any()):
        return Guess("number")
    bracketed, piped = matches(values, r"(?s)^\[.*\]$"), matches(values, r"\S\|\S")
    if bracketed.mean() >= NEARLY_ALL or piped.mean() > 0.2:  # a list of one has no pipe
        return Guess("list")
    # In a script without spaces, a word is about two characters.
    spaces = pc.mean(pc.count_substring_regex(values, f" |({UNSPACED}){{2}}")).as_py()
    if not coded and (spaces >= 3 or (spaces >= 0.5 and distinct > 50)):  # sentences, or phrases
        return Guess("text")
    return AN_ID if distinct > max(20, NEARLY_ALL * len(values)) else Guess("category")


def _numbers_the_rows(column: Column) -> bool:
    """Is it 0..N-1 or 1..N in any order, like the index that pandas saves?"""
    values = to_numbers(column)
    if len(values) < 10 or values.min() not in (0, 1) or np.ptp(values) != len(values) - 1:
        return False
    return bool((np.diff(np.sort(values)) == 1).all())
