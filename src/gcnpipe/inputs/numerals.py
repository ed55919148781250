"""Numbers that were saved as text, with decimal points or decimal commas."""

import re
from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text

# What people type where a number or a date is missing. Among categories these are ordinary values.
NO_VALUE = r"(?i)^(#?n/?a|nan|nat|null|none|unknown|missing|<na>|\\N|#[a-z/0]+[!?]|[-–—?.]*)$"
NUMERAL = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")  # with any marks, valid or not
_SPACES = r" \x{a0}\x{202f}'’"  # what else people group thousands with
_MONEY = r"( ?[$€£¥] ?)?"

# A leading zero, as in 007, makes a code and not a number.
_INTEGER = r"^-?(0|[1-9]\d{0,17})$"
_PLAIN = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$"
_SPELLINGS = {
    mark: rf"^([+−-]?{_MONEY}|{_MONEY}-)"
    rf"((0|[1-9]\d*|[1-9]\d?\d?([{group}{_SPACES}]\d\d\d)+)([{mark}]\d*)?|[{mark}]\d+)"
    rf"([eE][+-]?\d+)?{_MONEY}$"
    for mark, group in [(".", ","), (",", ".")]
}
_EPOCHS = 3e8, 2.6e9  # Unix times from 1979 to 2052
_TICKS = 1, 1e3, 1e6, 1e9  # in a second
_SAMPLE = 200  # cells that are enough to rule out most patterns


def parse_numbers(
    columns: Mapping[str, Column], likely: str, where: Callable[[str], str]
) -> dict[str, Column]:
    """Those of the text columns that hold only numbers, as int64 or float64.

    A column such as 1,234 reads both ways. The other columns decide, or else the `likely` mark.
    """
    numbers, cells, marks = {}, {}, {}
    for name, column in columns.items():
        if _all_match(column, _INTEGER):
            numbers[name] = column.cast(pa.int64())
        else:
            cells[name] = _without_missing(column)
            marks[name] = [mark for mark in ".," if _all_match(cells[name], _SPELLINGS[mark])]
    proven = {possible[0] for possible in marks.values() if len(possible) == 1}
    for name, possible in marks.items():
        if len(possible) == 2 and len(proven) == 1:
            possible = list(proven)
        elif len(possible) == 2:
            other = "," if likely == "." else "."
            if len(doubted := cells[name].filter(pc.match_substring(cells[name], other))):
                raise UserError(
                    f"{where(name)}: the {other!r} of {doubted[0].as_py()!r} may be "
                    "a decimal mark or a thousands separator. Save the column without thousands "
                    "separators, or with another number of decimals."
                )
            possible = [likely]
        if possible:
            numbers[name] = _convert(cells[name], possible[0])
    return numbers


def are_times(values: Array) -> bool:
    """Are these Unix times, in seconds down to nanoseconds, or dates such as 20240131?"""
    values = values[~np.isnan(values)]
    if not len(values):
        return False
    low, high = values.min(), values.max()
    if low >= 1900_01_01 and high <= 2100_01_01:
        month, day = values // 100 % 100, values % 100
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    return any(low >= _EPOCHS[0] * unit and high <= _EPOCHS[1] * unit for unit in _TICKS)


def to_floats(column: Column, likely: str, where: str) -> Array:
    """A column that has to be numeric, with NaN for blanks."""
    if not has_text(column):
        raise UserError(f"{where} holds {column.type} values, not numbers.")
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        texts = as_text(column)
        column = parse_numbers({where: texts}, likely, str).get(where)
        if column is None:
            texts = _without_missing(texts)
            odd = texts.filter(pc.invert(pc.match_substring_regex(texts, _SPELLINGS[likely])))
            if len(odd):
                raise UserError(
                    f"{where} holds {odd[0].as_py()!r}, not a number. "
                    "Write every cell as a number, with one decimal mark throughout."
                )
            column = texts
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _without_missing(column: Column) -> Column:
    missing = pc.match_substring_regex(column, NO_VALUE)
    return pc.if_else(missing, None, column) if pc.any(missing).as_py() else column


def _all_match(column: Column, pattern: str) -> bool:
    """Whether there are cells that are not blank, and they all match."""
    if pc.all(pc.match_substring_regex(column[:_SAMPLE], pattern)).as_py() is False:
        return False
    return bool(pc.all(pc.match_substring_regex(column, pattern)).as_py())


def _convert(column: Column, mark: str) -> Column:
    if mark == "," or not _all_match(column, _PLAIN):
        column = pc.replace_substring(column, "−", "-")
        column = pc.replace_substring_regex(column, rf"[^\deE{mark}-]", "")
        column = pc.replace_substring(column, ",", ".")
    return column.cast(pa.int64() if _all_match(column, _INTEGER) else pa.float64())
