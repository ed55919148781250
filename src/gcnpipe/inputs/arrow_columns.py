"""An Arrow table as plain columns, whatever wrote it."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import Column

ROW_INDEX = "Unnamed: 0"  # pandas's name for the nameless first column that it writes
_NAMELESS_LEVEL = re.compile(r"__index_level_(\d+)__|__null_dask_index__")
_BINARY = (pa.binary(), pa.large_binary(), pa.binary_view())


def plain_columns(cells: pa.Table) -> pa.Table:
    """Records become columns such as address.city. UUIDs, and bytes that spell text, are text."""
    while any(map(pa.types.is_struct, cells.schema.types)):
        cells = cells.flatten()
    return pa.table(list(map(_readable, cells.columns)), cells.column_names)


def with_index(cells: pa.Table, name: str) -> pa.Table:
    """The index of the DataFrame that was saved, as the first columns: it may be the IDs."""
    names = cells.column_names
    stored = [level for level in _index_levels(cells.schema) if level in names]
    stored += [title for title in names if title not in stored and _NAMELESS_LEVEL.fullmatch(title)]
    index = {_title(level): cells[level] for level in stored}
    if span := range_index(cells.schema):
        numbers = range(span["start"], span["stop"], span["step"])
        title = ROW_INDEX if span["name"] is None else str(span["name"])
        if len(numbers) == len(cells):
            index[title] = pa.array(np.arange(numbers.start, numbers.stop, numbers.step))
        elif title not in [ROW_INDEX, *names]:
            raise UserError(
                f"{name} has lost its index {title!r}: pandas noted it for {len(numbers):,} rows, "
                f"and there are {len(cells):,}. Save the table again after reset_index()."
            )
    cells = cells.drop_columns(stored)
    for title, column in reversed(index.items()):
        if title not in cells.column_names:
            cells = cells.add_column(0, title, column)
    return cells.replace_schema_metadata()


def range_index(schema: pa.Schema) -> dict[str, Any] | None:
    """The name, start, stop and step of an evenly spaced index, for which pandas stores no column.

    None if it only counts the rows.
    """
    spans = (level for level in _index_levels(schema) if isinstance(level, dict))
    return next((s for s in spans if (s["name"], s["start"], s["step"]) != (None, 0, 1)), None)


def _index_levels(schema: pa.Schema) -> list[Any]:
    return (schema.pandas_metadata or {}).get("index_columns", [])


def _title(level: str) -> str:
    nameless = _NAMELESS_LEVEL.fullmatch(level)
    return f"Unnamed: {nameless[1] or 0}" if nameless else level


def _readable(column: Column) -> Column:
    kind = column.type
    if isinstance(kind, pa.UuidType):
        return _uuids(column.cast(kind.storage_type))
    with suppress(pa.ArrowInvalid):  # bytes that are not UTF-8
        if kind in _BINARY or pa.types.is_fixed_size_binary(kind):
            return column.cast(pa.string())
        if getattr(kind, "value_type", None) in _BINARY:
            return column.cast(
                pa.string() if pa.types.is_dictionary(kind) else pa.list_(pa.string())
            )
    return _uuids(column) if kind == pa.binary(16) else column


def _uuids(column: Column) -> pa.Array:
    return pa.array([cell and str(UUID(bytes=cell)) for cell in column.to_pylist()], pa.string())
