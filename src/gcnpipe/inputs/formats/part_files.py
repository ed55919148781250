"""One table from a folder of part files, as Spark, Hive and Dask write it."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from gcnpipe.core.errors import UserError, some
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.table import ROW_INDEX, Table

_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def read_parts(folder: Path, read: Callable[[Path], Table]) -> Table:
    """The parts in the order of their names. Folders such as region=EU become columns."""
    tables = {file: read(file) for file in _part_files(folder)}
    tables = {file: table for file, table in tables.items() if len(table.cells)}
    if not tables:
        raise UserError(f"{folder} holds no part file with rows. Give the table's file or folder.")
    widest = max(tables.values(), key=lambda table: len(table.names))
    partitions = _partitions([file.relative_to(folder) for file in tables], widest)
    parts = []
    for row, table in enumerate(tables.values()):
        if others := [name for name in table.names if name not in [ROW_INDEX, *widest.names]]:
            raise UserError(
                f"{folder} is not one table: {table.name} has the columns {some(others)}, and "
                f"{widest.name} does not. Give one file, or a folder of one table's parts."
            )
        if ROW_INDEX in widest.names and ROW_INDEX not in table.names:  # its index counts from 0
            index = pa.array(range(len(table.cells))).cast(widest.cells[ROW_INDEX].type)
            table = replace(table, cells=table.cells.add_column(0, ROW_INDEX, index))
        parts.append(_with_constants(table, {key: cells[row] for key, cells in partitions.items()}))

    def stream(names: list[str]) -> Iterator[pa.Table]:
        for part in parts:
            for name in names:
                part.find(name, "edge_from, edge_to or weight")
            yield from part.batches(names)

    cells = pa.concat_tables([part.cells for part in parts], promote_options="permissive")
    encoding = next((part.encoding for part in parts if part.encoding), None)
    streamed = stream if any(part.stream for part in parts) else None
    return replace(widest, name=str(folder), cells=cells, stream=streamed, encoding=encoding)


def _part_files(folder: Path) -> list[Path]:
    def is_hidden(name: str) -> bool:  # _SUCCESS, _temporary, .part-0.crc
        return name.startswith((".", "_")) and "=" not in name

    def by_number(file: Path) -> str:  # part-9 comes before part-10
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.as_posix())

    for log, system in _LOGS.items():
        if (folder / log).exists():
            raise UserError(
                f"{folder} is a {system} table, whose files also hold rows that were deleted or "
                "replaced. Export it as plain Parquet."
            )
    found = (file for file in folder.rglob("*") if file.is_file())
    files = [file for file in found if not any(map(is_hidden, file.relative_to(folder).parts))]
    limits.check_members(folder, len(files))
    limits.check_total(folder, sum(file.stat().st_size for file in files))
    return sorted(files, key=by_number)


def _partitions(files: list[Path], like: Table) -> dict[str, pa.Array]:
    """For each key that is not a column already, its value in each file's path."""
    pairs = [[name.split("=", 1) for name in file.parent.parts if "=" in name] for file in files]
    rows = [{unquote(k): unquote(v) for k, v in row if v != _NULL_PARTITION} for row in pairs]
    columns = {}
    for key in dict.fromkeys(key for row in rows for key in row if key not in like.names):
        columns[key] = texts = pa.array([row.get(key) for row in rows], pa.string())
        with suppress(pa.ArrowInvalid):
            numbers = texts.cast(pa.int64())
            if like.decimal is None and numbers.cast(pa.string()).equals(texts):  # 007 stays text
                columns[key] = numbers
    return columns


def _with_constants(table: Table, constants: dict[str, pa.Scalar]) -> Table:
    def widen(cells: pa.Table) -> pa.Table:
        for name, value in constants.items():
            cells = cells.append_column(name, pa.repeat(value, len(cells)))
        return cells

    def stream(names: list[str]) -> Iterator[pa.Table]:
        stored = [name for name in names if name not in constants] or table.names[:1]
        return (widen(batch).select(names) for batch in table.batches(stored))

    return replace(table, cells=widen(table.cells), stream=stream if table.stream else None)
