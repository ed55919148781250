"""The user's names for things on disk: each node's ID, and the types that names came in."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gcnpipe.core.files import atomic, read_json, require, write_json
from gcnpipe.data.arrays import Array, load_if_any, save_arrays


class Types(NamedTuple):
    """IDs and labels are text inside. Python gets them back in these Arrow types."""

    ids: str = "string"
    labels: str = "string"
    tables: dict[str, Any] | None = None  # `prepare.tables`, by which it names new rows' tables
    ends: list[str] | None = None  # the columns that held the ends of the links
    unlabelled: list[Any] | None = None  # `prepare.unlabelled`, which holds for new labels too
    decimal: str | None = None  # the likely decimal mark of the labels' file

    def save(self, folder: Path) -> None:
        write_json(folder / "types.json", self._asdict())

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "types.json"
        return cls(**read_json(path)) if path.exists() else cls()


def save_ids(folder: Path, ids: pa.Array) -> None:
    with atomic(folder / "ids.parquet") as partial:
        pq.write_table(pa.Table.from_arrays([ids], ["id"]), partial)


def load_ids(folder: Path) -> pa.Array:
    return pq.ParquetFile(require(folder / "ids.parquet")).read()["id"].combine_chunks()


def save_file_order(folder: Path, nodes: Array) -> None:
    save_arrays(folder / "file_order.npz", nodes=nodes)


def load_file_order(folder: Path, size: int) -> Array:
    """The node number of each of the data's rows. A split by time puts the earlier nodes first."""
    return load_if_any(folder / "file_order.npz").get("nodes", np.arange(size))
