"""The ID map on disk: row n holds the user's ID of node n."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gcnpipe.core.files import atomic, require


def save_ids(folder: Path, ids: pa.Array) -> None:
    with atomic(folder / "ids.parquet") as partial:
        pq.write_table(pa.Table.from_arrays([ids], ["id"]), partial)


def load_ids(folder: Path) -> pa.Array:
    return pq.ParquetFile(require(folder / "ids.parquet")).read()["id"].combine_chunks()
