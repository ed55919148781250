"""Freeze the train, validation and test nodes, each part in a file with its own labels."""

from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import load_arrays
from gcnpipe.tasks.splits import SplitParams, make_split


def ids() -> Any:
    from gcnpipe.data.ids import load_ids  # slow to import, and most strategies need no IDs

    return load_ids(layout.PREPARED)


def main() -> None:
    params = SplitParams.load()
    known = load_arrays(layout.PREPARED / "labels.npz")
    for name, part in make_split(known["labels"], ids, known.get("parts"), params).items():
        part.save(layout.SPLIT, name)


if __name__ == "__main__":
    with exit_on_error():
        main()
