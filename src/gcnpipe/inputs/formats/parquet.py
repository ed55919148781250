"""Tables in Parquet files. Edges are read a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gcnpipe.inputs.arrow_columns import ROW_INDEX, plain_columns, range_index, with_index
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.infer.header import Hints
from gcnpipe.inputs.table import Table

_BATCH_ROWS = 2**22  # large, since text IDs are hashed again for each batch
_FIRST_ROWS = 2**16


def read_parquet(path: Path, hints: Hints) -> Table:
    def stream(names: list[str]) -> Iterator[pa.Table]:
        with reading(path, "Parquet"), _open(path) as file:
            stored = [_stored_as(name, file.schema_arrow) for name in names]
            for batch in file.iter_batches(_BATCH_ROWS, columns=list(dict.fromkeys(stored))):
                yield plain_columns(pa.table(batch)).select(names)

    with reading(path, "Parquet"), _open(path) as file:
        limits.check_columns(path, file.metadata.num_columns)
        limits.check_size(path, _unpacked_size(file.metadata))
        span = range_index(file.schema_arrow)
        named_range = span is not None and span["name"] is not None  # no batch would hold it
        if hints.role != "edges" or not file.metadata.num_rows or named_range:
            return Table(str(path), file.read())
        first = with_index(pa.table(next(file.iter_batches(_FIRST_ROWS))), str(path))
    names = [name for name in first.column_names if name != ROW_INDEX]
    return Table(str(path), first.select(names), stream=stream)


def _open(path: Path) -> pq.ParquetFile:
    """Spark's INT96 times are read in microseconds, since nanoseconds overflow after 2262."""
    return pq.ParquetFile(path, pre_buffer=False, coerce_int96_timestamp_unit="us")


def _stored_as(name: str, schema: pa.Schema) -> str:
    """The file's own column for `name`: payer for payer.id, if that is a record."""
    records = (field.name for field in schema if pa.types.is_struct(field.type))
    return next((record for record in records if name.startswith(f"{record}.")), name)


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    """At least a byte for each value: run lengths can pack millions of them in a few bytes."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(number) for group in groups for number in range(group.num_columns))
    return sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
