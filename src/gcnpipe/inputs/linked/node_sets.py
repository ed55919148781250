"""The nodes of one set: their IDs, their columns and their numbers in the graph."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text
from gcnpipe.data.params import fold
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.from_tables import TOTALS
from gcnpipe.inputs.id_index import ABSENT, IdIndex, id_pattern, row_numbers
from gcnpipe.inputs.linked.keys import distinct_rows
from gcnpipe.inputs.node_table import one_row_each
from gcnpipe.inputs.table import ROW_INDEX, Table

NO_IDS = pa.array([], pa.string())


@dataclass
class NodeSet:
    """`ids` and `known` are as the tables spell them, with no set's name before them."""

    name: str
    known: pa.Array  # those of the trained graph
    known_numbers: Array
    ids: pa.Array = field(default_factory=lambda: NO_IDS)  # those that are read now
    numbers: Array = field(default_factory=lambda: np.empty(0, np.int32))

    def number_from(self, start: int) -> int:
        """Give the new nodes numbers, and return the next free one."""
        self.numbers = np.append(self.known_numbers, [ABSENT])[IdIndex(self.known).find(self.ids)]
        new = np.flatnonzero(self.numbers == ABSENT)
        self.numbers[new] = start + np.arange(len(new))
        return start + len(new)

    @property
    def every_id(self) -> pa.Array:
        return pa.concat_arrays([self.ids, self.known])

    def find(self, keys: Column, where: str) -> Array:
        """[n] int32 node numbers, or ABSENT."""
        index, numbers = self._lookup
        return numbers[index.find(keys, where)]

    @cached_property
    def _lookup(self) -> tuple[IdIndex, Array]:
        numbers = np.concatenate([self.numbers, self.known_numbers, [ABSENT]]).astype(np.int32)
        return IdIndex(self.every_id), numbers


def split_known(names: list[str], known: pa.Array | None) -> dict[str, NodeSet]:
    """The sets, each with its nodes of the trained graph. The first takes those with no prefix."""
    known = NO_IDS if known is None else known.cast(pa.string())
    sets, rest = {}, np.ones(len(known), bool)
    for name in names[1:]:
        own = pc.starts_with(known, f"{name}:").to_numpy(zero_copy_only=False)
        ids = pc.utf8_slice_codeunits(known.filter(own), len(name) + 1)
        sets[name] = NodeSet(name, ids, np.flatnonzero(own))
        rest &= ~own
    return {names[0]: NodeSet(names[0], known.filter(rest), np.flatnonzero(rest))} | sets


def graph_ids(sets: list[NodeSet]) -> pa.Array:
    subjects, others = sets[0].ids, sets[1:]
    for other in others:
        if len(clashing := subjects.filter(pc.starts_with(subjects, f"{other.name}:"))):
            raise UserError(
                f"The ID {clashing[0].as_py()!r} of {sets[0].name} reads as one of the set "
                f"{other.name!r}. Give that set another name, with NAME=FILE or --link COLUMN=NAME."
            )
    named = [pc.binary_join_element_wise(other.name, other.ids, ":") for other in others]
    return pa.concat_arrays([subjects, *named])


def rows_and_ids(
    table: Table, column: str | None, known: pa.Array, are_subjects: bool
) -> tuple[Table, pa.Array]:
    """The table without its repeated rows, and their IDs: row numbers, if it has no `column`."""
    _refuse_totals(table)
    if column is not None:
        return one_row_each(table, column, None)
    last = pc.max(known.cast(pa.int64())).as_py()
    ids = row_numbers(len(table.cells), 0 if last is None else last + 1)
    # A copy would give away its label.
    if are_subjects and last is None and _has_nearly_unique_column(table):
        rows = distinct_rows(table)
        return replace(table, cells=table.cells.take(rows)), ids.take(rows)
    return table, ids


def _refuse_totals(table: Table) -> None:
    """Among names, Total may be one. Under numbered IDs it is not."""
    if len(table.cells) > 1 and has_text(table.cells[0]):
        above, last = as_text(table.cells[0][-2:]).fill_null("").to_pylist()
        if fold(last).rstrip(":") in TOTALS and id_pattern(above):
            raise UserError(f"{table.name} ends in a row of totals ({last!r}). Remove that row.")


def _has_nearly_unique_column(table: Table) -> bool:
    """Is a column so varied, as a title is, that two equal rows must be one thing?"""
    columns = (table.cells[name] for name in table.names if name != ROW_INDEX)
    counts = (len(as_text(column).unique()) for column in columns if has_text(column))
    return any(is_few(len(table.cells) - count, len(table.cells)) for count in counts)
