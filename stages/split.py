"""Freeze the train, validation and test nodes, each part in a file with its own labels."""

from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.arrays import load_arrays
from gcnpipe.core.errors import exit_on_error
from gcnpipe.preprocessing.split import SplitParams, make_split


def load_ids() -> Any:
    import pyarrow.parquet as pq  # slow to import, and most strategies need no IDs

    return pq.ParquetFile(layout.PREPARED / "ids.parquet").read()["id"]


def main() -> None:
    params = SplitParams.load()
    known = load_arrays(layout.PREPARED / "labels.npz")
    for name, part in make_split(known["labels"], load_ids, known.get("parts"), params).items():
        part.save(layout.SPLIT, name)


if __name__ == "__main__":
    with exit_on_error():
        main()
