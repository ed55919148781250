"""A table of nodes, edges or features, wherever it came from."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.arrays import chunks
from gcnpipe.data.params import fold
from gcnpipe.inputs.arrow_columns import ROW_INDEX, plain_columns, with_index

__all__ = ["ROW_INDEX", "Table", "concat_batches", "in_memory", "is_position"]


@dataclass(frozen=True)
class Table:
    name: str  # what messages call it
    cells: pa.Table  # every row, or only the first ones when there is a `stream`
    has_header: bool = True
    decimal: str | None = None  # the likely decimal mark, when every cell is still text
    stream: Callable[[list[str]], Iterator[pa.Table]] | None = None
    encoding: str | None = None  # of a text file that was not UTF-8

    def __post_init__(self) -> None:
        object.__setattr__(self, "cells", plain_columns(with_index(self.cells, self.name)))
        if len(set(self.names)) < len(self.names):
            twice = next(name for name in self.names if self.names.count(name) > 1)
            raise UserError(f"{self.name} has two columns named {twice!r}. Rename one.")

    @cached_property
    def names(self) -> list[str]:
        return self.cells.column_names

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for name in self.names:
            spellings.setdefault(fold(name), []).append(name)
        return spellings

    def get(self, wanted: str | None) -> str | None:
        """The column that `wanted` means, whatever its case and spacing, if there is one."""
        if wanted is None:
            return None
        numbered = not self.has_header and wanted.isdecimal()
        matches = self._spellings.get(f"column{wanted}" if numbered else fold(wanted), [])
        if wanted in matches:
            return wanted
        return matches[0] if len(matches) == 1 else None

    def find(self, wanted: str, key: str) -> str:
        """The same, for a column that the option `key` requires."""
        if (name := self.get(wanted)) is None:
            remedy = suggest(wanted, self.names)
            if not self.has_header:
                remedy = f"It has no header row, so name one of column1 to {self.names[-1]}."
            raise UserError(f"{self.name} has no column {wanted!r} (prepare.{key}). {remedy}")
        return name

    def where(self, column: str) -> str:
        return f"{self.name}, column {column!r}"

    def batches(self, names: list[str]) -> Iterator[pa.Table]:
        if self.stream:
            return self.stream(names)
        return (self.cells.select(names)[rows] for rows in chunks(len(self.cells)))


def is_position(column: str) -> bool:
    """Is it named as the columns of a table with no header are?"""
    return bool(re.fullmatch(r"column\d+", column))


def concat_batches(batches: list[pa.Table], name: str) -> pa.Table:
    try:
        return pa.concat_tables(batches, promote_options="permissive")
    except pa.ArrowException as error:
        raise UserError(f"{name}: the parts' types differ. Save them alike. {error}") from None


def in_memory(table: Table) -> Table:
    if table.stream is None:
        return table
    return replace(
        table, cells=concat_batches(list(table.stream(table.names)), table.name), stream=None
    )
