"""Tables in Parquet files. Edges are read a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gcnpipe.graph.table import ROW_INDEX, Table
from gcnpipe.readers import limits
from gcnpipe.readers.damage import reading
from gcnpipe.readers.header import Hints

_BATCH_ROWS = 2**22  # large, since text IDs are hashed again for each batch
_FIRST_ROWS = 2**16


def read_parquet(path: Path, hints: Hints) -> Table:
    def stream(names: list[str] | None, rows: int = _BATCH_ROWS) -> Iterator[pa.RecordBatch]:
        with reading(path, "Parquet"), pq.ParquetFile(path, pre_buffer=False) as file:
            yield from file.iter_batches(rows, columns=names)

    with reading(path, "Parquet"), pq.ParquetFile(path, pre_buffer=False) as file:
        limits.check_columns(path, file.metadata.num_columns)
        limits.check_size(path, _unpacked_size(file.metadata))
        in_batches = hints.role == "edges" and file.metadata.num_rows > 0
        cells = pa.table(next(stream(None, _FIRST_ROWS))) if in_batches else file.read()
    if in_batches:
        cells = cells.select([name for name in cells.column_names if name != "__index_level_0__"])
        return Table(str(path), cells, stream=stream)
    names = [ROW_INDEX if name == "__index_level_0__" else name for name in cells.column_names]
    return Table(str(path), cells.rename_columns(names))


def _unpacked_size(metadata: pq.FileMetaData) -> int:
    """At least a byte for each value: run lengths can pack millions of them in a few bytes."""
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = (group.column(number) for group in groups for number in range(group.num_columns))
    return sum(max(chunk.total_uncompressed_size, chunk.num_values) for chunk in chunks)
