"""A node table's ID column, and how well another column's values fit it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import fold
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, IdIndex, names_no_node, plain_numbers
from gcnpipe.inputs.infer.ends import as_numbers
from gcnpipe.inputs.linked.name_matching import (
    NameMatch,
    is_code_name,
    is_key_name,
    name_match,
    noun,
)
from gcnpipe.inputs.numerals import FRACTION
from gcnpipe.inputs.table import ROW_INDEX, Table, concat_batches

_SAMPLE = 20_000  # rows
_DATE = r"^\d{1,4}[-/.]\d\d?[-/.]\d{1,4}($|[ T])"


@dataclass(frozen=True)
class Values:
    """An even sample of a column that could hold keys, without its blanks."""

    cells: pa.Array

    @classmethod
    def of(cls, table: Table, name: str) -> Values | None:
        """None for fractions, dates, truth values and lists."""
        column = table.cells[name]
        if not has_text(column) or pa.types.is_boolean(column.type):
            return None
        cells = as_text(column.take(np.arange(0, len(column), 1 + len(column) // _SAMPLE)))
        cells = plain_numbers(cells.filter(pc.invert(names_no_node(cells))))
        measured = pc.match_substring_regex(cells, f"{FRACTION}|{_DATE}").true_count
        return cls(cells) if 2 * measured < len(cells) else None

    @cached_property
    def distinct(self) -> pa.Array:
        return self.cells.unique()

    @cached_property
    def numbers(self) -> Array:
        return _numbers_among(self.distinct)

    @property
    def all_differ(self) -> bool:
        return len(self.distinct) == len(self.cells)


@dataclass(frozen=True)
class KeyFit:
    share: float  # of the values that are IDs
    is_good: bool  # all but a few are
    by_chance: bool  # any numbers of that size would do as well
    reach: float  # the share of the IDs that lie between its least and greatest value


class Keys:
    """The IDs of a node table."""

    def __init__(self, table: Table, column: str) -> None:
        self.table, self.column = table, column

    @cached_property
    def index(self) -> IdIndex:
        return IdIndex(as_text(self.table.cells[self.column]).drop_null())

    @cached_property
    def _numbers(self) -> Array:
        return _numbers_among(self.index.ids)

    def fit(self, values: Values) -> KeyFit:
        missed = self.index.find(values.cells) == ABSENT
        absent, strays = int(missed.sum()), len(values.cells.filter(missed).unique())
        share, found = 1 - absent / len(missed), len(values.distinct) - strays
        good = is_few(absent, len(missed)) or (strays == 1 and found >= 10)  # 0 may mean none
        if not (len(self._numbers) and len(values.numbers)):
            return KeyFit(share, good, found < 2, 1.0)
        matched = _numbers_among(values.cells.filter(~missed))  # a stray must not widen the range
        numbers = matched if good and len(matched) else values.numbers
        low, high = numbers.min(), numbers.max()
        between = np.count_nonzero((self._numbers >= low) & (self._numbers <= high))
        density = min(between / (high - low + 1), 1.0)
        by_chance = density > 0.5 * share or density**found > 1e-6
        return KeyFit(share, good, bool(by_chance), float(between / len(self._numbers)))


def _numbers_among(texts: pa.Array) -> Array:
    """The numbers, or nothing unless nearly all are: one stray word does not make them codes."""
    numbers = texts.filter(pc.match_substring_regex(texts, r"^-?\d+(\.\d+)?$"))
    mostly = is_few(len(texts) - len(numbers), len(texts))
    return as_numbers(numbers, len(numbers) + 1) if mostly else np.empty(0)


def id_columns(name: str, table: Table, taken: set[str]) -> tuple[list[str], list[str]]:
    """The columns that are named as the table's own IDs, and the others whose cells all differ."""
    named, others = [], []
    for column in table.names:
        values = None if column in taken else Values.of(table, column)
        if values is None or 2 * len(values.distinct) <= len(values.cells):
            continue
        is_own = name_match(column, name) == NameMatch.WHOLLY or not noun(column)
        if (is_key_name(column) and is_own) or fold(column) in (fold(name) + "id", "node"):
            named.append(column)
        elif (is_own and is_code_name(column) and values.all_differ) or _tells_rows_apart(
            table, column
        ):
            others.append(column)
    return named, sorted(others, key=ROW_INDEX.__eq__)


def is_measurement(table: Table, column: str) -> bool:
    """Amounts may all differ too. IDs that are numbers are in order, dense, or of one length."""
    numbers = as_numbers(table.cells[column], len(table.cells) + 1)
    if not len(numbers) or (np.diff(numbers) >= 0).all() or np.ptp(numbers) < 4 * len(numbers):
        return False
    return len(pc.utf8_length(as_text(table.cells[column])).unique()) > 1


def sampled(table: Table) -> Table:
    """A streamed table with rows from all through it, as its first ones may be sorted."""
    if table.stream is None:
        return table
    batches = table.stream(table.names)
    samples = [b.take(np.arange(0, len(b), 1 + len(b) // _SAMPLE)) for b in batches]
    return replace(table, cells=concat_batches(samples, table.name))


def _tells_rows_apart(table: Table, column: str) -> bool:
    """Rows may repeat, but only as a whole."""
    ids = as_text(table.cells[column])
    count = len(ids.unique())
    if ids.null_count or not is_few(len(ids) - count, len(ids)):
        return False
    return count == len(ids) or count == len(distinct_rows(table))


def distinct_rows(table: Table) -> Array:
    """The rows that repeat no earlier one."""
    names = [name for name in table.names if name != ROW_INDEX and has_text(table.cells[name])]
    cells = {str(place): as_text(table.cells[name]) for place, name in enumerate(names)}
    numbered = pa.table(cells | {"row": np.arange(len(table.cells))})
    first = numbered.group_by(list(cells), use_threads=False).aggregate([("row", "min")])
    return np.sort(first["row_min"].to_numpy())
