"""Dates and times, in any common spelling."""

from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pandas as pd
lazy from pandas.tseries.api import guess_datetime_format

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix, dense
from gcnpipe.data.times import DAY
from gcnpipe.features.columns.column import Column, Encoder, filled
from gcnpipe.features.columns.numbers import Number
from gcnpipe.inputs.numerals import matches

PERIODS = {"year": 365.2425 * DAY, "week": 7 * DAY, "day": DAY}

_YEAR_LAST = r"^(?P<one>\d\d?)[-/.] ?(?P<other>\d\d?)[-/.] ?(?P<year>\d{4}|\d\d)\b"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\.?"
)
_DAY = r"\d\d?(st|nd|rd|th)?\.?"
_SPELLINGS = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}[-/](0[1-9]|1[0-2])|\d{8}t\d{4,6}z?",
    r"\d\d?[-/.] ?\d\d?[-/.] ?(\d{4}|\d\d)",
    rf"({_DAY}[-/ ]*(of )?{_MONTH}|{_MONTH}[-/ ]*{_DAY})[-/, ]+(\d{{4}}|\d\d)",
    rf"\d\d{_MONTH}\d{{4}}",
    rf"{_MONTH} +{_DAY} [\d:]+( \S+)? \d{{4}}",  # as the date command prints it
    rf"{_MONTH}[-, ]+\d{{4}}|\d{{4}}[-/ ]{_MONTH}[-/ ]{_DAY}",
]
_WEEKDAY, _TIME = r"((mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+)?", r"((t|,? +)\d\d?:\d\d.{0,24})?"
DATE = rf"(?i)^{_WEEKDAY}({'|'.join(_SPELLINGS)}){_TIME}$"


class Date(Encoder, frozen=True):
    """How early or late a moment is, and where it falls in the year, the week and the day."""

    moment: Number
    cycles: list[str]
    day_first: bool | None  # how the column wrote 01/02/2024, if it ever did

    @classmethod
    def fit(cls, column: Column) -> Self:
        day_first = (
            None if is_dated(column.cells.type) else day_comes_first(column, column.day_first)
        )
        seconds = to_seconds(column, day_first)
        timed = (seconds % DAY > 0).any()
        return cls(Number.learn(seconds), ["year", "week", *["day"] * int(timed)], day_first)

    def transform(self, column: Column) -> Matrix:
        seconds = to_seconds(column, self.day_first)
        angles = [2 * np.pi * seconds / PERIODS[cycle] for cycle in self.cycles]
        waves = [np.nan_to_num(wave(angle)) for angle in angles for wave in (np.sin, np.cos)]
        return np.column_stack([dense(self.moment.apply(seconds)), *waves]).astype(np.float32)

    def names(self, column: str) -> list[str]:
        waves = [f"{column}: time of {c} ({wave})" for c in self.cycles for wave in ("sin", "cos")]
        return self.moment.names(column) + waves


def is_dated(kind: pa.DataType) -> bool:
    return bool(pa.types.is_date(kind) or pa.types.is_timestamp(kind))


def to_seconds(column: Column, day_first: bool | None) -> Array:
    """Seconds since 1970, NaN where missing. A time with no zone counts as UTC."""
    if is_dated(column.cells.type):
        moments = column.cells.to_numpy(zero_copy_only=False).astype("datetime64[s]")
    else:
        moments = _parse(column, day_comes_first(column, day_first))
        column.refuse_cell(np.isnat(moments) & filled(column.values), "which is not a date.")
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def day_comes_first(column: Column, otherwise: bool | None) -> bool | None:
    """A number above 12 in any row settles the order of day and month for the whole column."""
    found = pc.extract_regex(column.values, _YEAR_LAST).flatten()
    one, other = (part.cast(pa.float32()).to_numpy(zero_copy_only=False) for part in found[:2])
    remedy = "Write the dates as YYYY-MM-DD."
    if (one > 12).any():
        column.refuse_cell(other > 12, f"with the month first, unlike other rows. {remedy}")
        return True
    if (other > 12).any():
        return False
    if otherwise is None and (unclear := np.abs(one - other) > 0).any():
        cell = column.cells[int(unclear.argmax())].as_py()
        raise UserError(
            f"Column {column.name!r} holds {cell!r}, and no row shows whether the day or the month "
            "comes first. Say --date-order day_first or month_first (prepare.date_order)."
        )
    return otherwise


def _parse(column: Column, day_first: bool | None) -> Array:
    # pandas would guess a missing day or year, so only whole dates reach it.
    whole = pa.array(matches(column.values, DATE + r"|^\d{8}$"))
    distinct = pc.if_else(whole, column.values, "").dictionary_encode()
    text = distinct.dictionary
    for pattern, replacement in [  # the year goes first; # marks it until it has four digits
        (_YEAR_LAST, r"#\3-\2-\1" if day_first else r"#\3-\1-\2"),
        (r"^(\d\d?[-/ ]\pL+[-/ ])", r"\1#"),
        (r"#(69|[7-9]\d)\b", r"19\1"),  # POSIX's rule, which does not shift with today's date
        (r"#(\d\d)\b", r"20\1"),
        ("#", ""),
    ]:
        text = pc.replace_substring_regex(text, pattern, replacement)
    cells = text.to_numpy(zero_copy_only=False)
    named = matches(text, rf"(?i){_MONTH}")
    guessed = guess_datetime_format(cells[named][0]) if named.any() else None
    moments = np.full(len(cells), "NaT", "datetime64[s]")
    for spelling in filter(None, ["ISO8601", guessed, "mixed"]):  # the last is far the slowest
        rows = np.isnat(moments)
        parsed = pd.to_datetime(cells[rows], format=spelling, utc=True, errors="coerce")
        moments[rows] = parsed.tz_localize(None).to_numpy()
    return moments[distinct.indices.to_numpy()]
