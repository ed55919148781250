"""Files that are parts of one table, such as a month of payments each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import fold
from gcnpipe.inputs.linked.name_matching import words
from gcnpipe.inputs.table import ROW_INDEX, Table, concat_batches


def same_columns(one: Table, other: Table) -> bool:
    names = [set(map(fold, table.names)) - {fold(ROW_INDEX)} for table in (one, other)]
    return names[0] == names[1]


def are_numbered(one: str, other: str) -> bool:
    """Do the names differ only in their numbers, as paid_2023 and paid_2024 do?"""
    first, second = ([w for w in words(name) if not w.isdecimal()] for name in (one, other))
    return first == second


def common_name(names: list[str]) -> str:
    """payments for payments_jan and payments_feb."""
    places = zip(*map(words, names), strict=False)
    shared = [place[0] for place in takewhile(lambda place: len(set(place)) == 1, places)]
    return "_".join(shared) or names[0]


def concat_parts(parts: list[Table]) -> Table:
    """One table, with the first part's spelling of the columns."""
    parts = [part for part in parts if len(part.cells)] or parts[:1]
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        if not same_columns(first, part):
            raise UserError(
                f"{first.name} and {part.name} are parts of one table, but their columns differ: "
                f"{first.names} and {part.names}. Give them the same columns."
            )
    shared = [name for name in first.names if all(part.get(name) for part in parts)]
    mark = next((part.decimal for part in parts if part.decimal), None)

    def spelt(part: Table, names: list[str]) -> list[str]:
        return [str(part.get(name)) for name in names]

    def alike(cells: pa.Table, names: list[str]) -> pa.Table:
        """Beside a text file, a typed one becomes text too."""
        columns = [as_text(c) if mark and has_text(c) else c for c in cells.columns]
        return pa.table(columns, names)

    def stream(names: list[str]) -> Iterator[pa.Table]:
        return (alike(b, names) for part in parts for b in part.batches(spelt(part, names)))

    name = " + ".join(part.name for part in parts)
    cells = concat_batches([alike(p.cells.select(spelt(p, shared)), shared) for p in parts], name)
    streamed = stream if any(part.stream for part in parts) else None
    return replace(first, name=name, cells=cells, decimal=mark, stream=streamed)
