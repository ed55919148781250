"""The grammar of numbers that were saved as text: -1.5, $1,200, 1.200,5 EUR, (3), 12% or 72 kg."""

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
_SPACES = " \u00a0\u202f'’"  # what else people group thousands with
# With any marks, valid or not, so that one odd separator is a mistake and does not make a word.
NUMERAL = re.compile(rf"[+-]?[.,]?\d([\d.,]|[{_SPACES}]\d\d\d)*([eE][+-]?\d+)?")
FRACTION = r"^-?\d*[.,]\d*[1-9]\d*$"  # 1.5 or 1,5, but not 1.0

# A leading zero, as in 007, makes a code and not a number.
_INTEGER = r"^-?(0|[1-9]\d{0,17})$"
_PLAIN = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$"
_SPELLINGS = {
    mark: rf"^[+-]?((0|[1-9]\d*|[1-9]\d?\d?([{group}{_SPACES}]\d\d\d)+{lakhs})([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][+-]?\d+)?$"
    for mark, group, lakhs in [(".", ",", r"|[1-9]\d?(,\d\d)+,\d\d\d"), (",", ".", "")]
}
_CURRENCIES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR|SGD|HKD"
_UNIT = (
    rf"^(?P<before>{_CURRENCIES})\pZ*[-−\d]"
    rf"|\d(?P<after>\pZ[\pL°][\pL/²³]{{0,9}}|[a-z°][a-zC]{{0,2}}|{_CURRENCIES})$"
)
_REWRITES = [
    (r"\pZ*[\p{Sc}%]\pZ*", ""),
    ("−", "-"),
    (r"^\((.*)\)$|^(.*)-$", r"-\1\2"),  # accountants' ways with a minus
    (r"(?i)inf(inity)?$", "1e300"),
]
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
        elif _are_spelt_right(_bare(column[:_SAMPLE])):
            cells[name] = _bare(column)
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
            numbers[name] = _with_percents(_convert(cells[name], possible[0]), columns[name])
    return numbers


def is_number(texts: Column) -> Array:
    """[n] which cells are meant as numbers, though their separators may be amiss."""
    return matches(_bare(texts), f"^({NUMERAL.pattern})$")


def is_valid_number(texts: Column) -> Array:
    """[n] which cells are numbers, by either decimal mark. 1,2,3 is not."""
    return matches(_unpadded(_bare(texts)), "|".join(_SPELLINGS.values()))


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
        texts = _unpadded(as_text(column))
        column = parse_numbers({where: texts}, likely, str).get(where)
        if column is None:
            bare = _bare(texts)
            odd = texts.filter(pc.invert(pc.match_substring_regex(bare, _SPELLINGS[likely])))
            if len(odd):
                raise UserError(
                    f"{where} holds {odd[0].as_py()!r}, not a number. "
                    "Write every cell as a number, with one decimal mark throughout."
                )
            column = bare
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _bare(column: Column) -> Column:
    """Only each cell's sign, digits and separators, if it is a number. Null if it is missing."""
    column = _without_missing(column)
    if _all_match(column, r"^-?[\d.,]+$"):
        return column
    column = _without_unit(column)
    for pattern, replacement in _REWRITES:
        column = pc.replace_substring_regex(column, pattern, replacement)
    return column


def _without_unit(column: Column) -> Column:
    """A unit is dropped if most cells have it and none has another: kg beside lb stays text."""
    found = pc.extract_regex(column, _UNIT).drop_null()
    if 2 * len(found) <= len(column) - column.null_count:
        return column
    sides = (pc.struct_field(found, side) for side in ("before", "after"))
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(*sides, "")).unique().to_pylist()
    if len(units) > 1:
        return column
    return pc.replace_substring_regex(column, rf"^{units[0]}\pZ*|\pZ*{units[0]}$", "")


def _unpadded(column: Column) -> Column:
    return pc.replace_substring_regex(column, r"^([\p{Sc}+-]*)0+(\d)", r"\1\2")


def _are_spelt_right(bare: Column) -> bool:
    return not pc.any(
        pc.invert(pc.match_substring_regex(bare, "|".join(_SPELLINGS.values())))
    ).as_py()


def _with_percents(numbers: Column, texts: Column) -> Column:
    percent = pc.ends_with(texts, "%")
    return (
        pc.if_else(percent, pc.divide(numbers, 100.0), numbers)
        if pc.any(percent).as_py()
        else numbers
    )


def matches(column: Column, pattern: str) -> Array:
    return pc.match_substring_regex(column, pattern).fill_null(False).to_numpy(zero_copy_only=False)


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
        column = pc.replace_substring_regex(column, rf"[^\deE{mark}-]", "")
        column = pc.replace_substring(column, ",", ".")
    return column.cast(pa.int64() if _all_match(column, _INTEGER) else pa.float64())
