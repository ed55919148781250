"""Columns that say when a node or an edge came to be: dates, Unix times, or plain numbers."""

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.times import Times
from gcnpipe.features.columns.column import Column
from gcnpipe.features.columns.dates import DAY, is_dated, to_seconds
from gcnpipe.features.columns.kinds import SAMPLE, content
from gcnpipe.features.columns.numbers import to_numbers
from gcnpipe.inputs.numerals import are_times

_LATEST_SECONDS = 1e11  # a Unix time above this counts finer ticks


def read_times(columns: list[Column], size: int) -> Times:
    """The times of `size` nodes or edges, from at most one column of each table."""
    values, calendars = np.full(size, np.nan), {}
    for column in columns:
        if others := [c.name for c in columns if c.table == column.table and c is not column]:
            raise UserError(
                f"Both {column.name!r} and {others[0]!r} are of kind time. Keep one a table."
            )
        times = to_times(column)
        values[slice(None) if column.rows is None else column.rows] = times.values
        if not np.isnan(times.values).all():
            calendars[column.name] = times.calendar
    return Times(values, agreed_calendar(calendars))


def agreed_calendar(calendars: dict[str, bool]) -> bool:
    """Are these columns' times dates? Either all are, or none."""
    if len(set(calendars.values())) > 1:
        dated, plain = (next(n for n in calendars if calendars[n] == k) for k in (True, False))
        raise UserError(
            f"The times in {dated!r} are dates, and those in {plain!r} are plain numbers, so they "
            "cannot be compared. Write both in the same way."
        )
    return any(calendars.values())


def to_times(column: Column) -> Times:
    if is_dated(column.cells.type) or content(column) in ("dates", "words", "one value"):
        return Times(to_seconds(column, column.day_first), calendar=True)
    numbers = to_numbers(column)
    if (days := _compact_dates(numbers)) is not None:
        return Times(days, calendar=True)
    if not are_times(numbers):
        return Times(numbers, calendar=False)
    while np.nanmax(numbers) > _LATEST_SECONDS:
        numbers = numbers / 1000
    return Times(numbers, calendar=True)


def holds_dates(column: Column) -> bool:
    """In any spelling that `to_times` reads, judged by a sample."""
    sample = column.sample(SAMPLE)
    if (held := content(sample)) != "numbers" or pa.types.is_boolean(column.cells.type):
        return held == "dates"
    try:
        return to_times(sample).calendar
    except UserError:
        return False


def _compact_dates(numbers: Array) -> Array | None:
    """Seconds since 1970, if every number is a day written as 19930131 or as 930131."""
    whole = numbers[~np.isnan(numbers)]
    if not len(whole) or (whole % 1).any() or whole.min() < 101 or whole.max() > 2100_01_01:
        return None
    year, month, day = numbers // 10_000, numbers // 100 % 100, numbers % 100
    if whole.max() < 1_000_000:
        year = year + np.where(year < 69, 2000, 1900)  # POSIX's rule
    odd = (year < 1900) | (month < 1) | (month > 12) | (day < 1) | (day > 31)
    if odd.any() or whole.max() < 10_000:
        return None
    months = np.nan_to_num(12 * (year - 1970) + month - 1).astype("datetime64[M]")
    return months.astype("datetime64[s]").astype(np.float64) + DAY * (day - 1)
