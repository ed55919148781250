"""A table of nodes: its IDs, with one row for each, and its feature columns."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import own_type, to_positions
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.given_split import MASK_NAMES
from gcnpipe.inputs.id_index import (
    as_ids,
    row_numbers,
    written_type,
)
from gcnpipe.inputs.numerals import parse_numbers
from gcnpipe.inputs.table import ROW_INDEX, Table


def one_row_each(nodes: Table, name: str | None, known: pa.Array | None) -> tuple[Table, pa.Array]:
    """The table without rows that merely repeat another, and its IDs."""
    if name is None:
        ids = row_numbers(len(nodes.cells), 0 if known is None else len(known))
    else:
        ids = as_ids(nodes.cells[name], nodes.where(name))
    blank = pc.equal(pc.binary_length(ids), 0).fill_null(True)
    if blank.true_count:
        raise UserError(
            f"{nodes.name}: data row {pc.index(blank, True).as_py() + 1} has no ID in column "
            f"{name!r}. Fill it in, or remove the row."
        )
    first = to_positions(pc.index_in(ids, ids))
    repeats = first != np.arange(len(ids))
    if not repeats.any():
        return nodes, ids
    rows = np.flatnonzero(repeats)
    for column in nodes.names:
        later, earlier = (nodes.cells[column].take(which) for which in (rows, first[rows]))
        if column != ROW_INDEX and not later.equals(earlier):
            for row, a, b in zip(rows, earlier.to_pylist(), later.to_pylist(), strict=True):
                if repr(a) != repr(b):  # as text, so that NaN equals NaN
                    raise UserError(
                        f"{nodes.name}: data rows {first[row] + 1} and {row + 1} share the ID "
                        f"{ids[int(row)].as_py()!r} but differ in column {column!r}. "
                        "Keep one row for each node, or check prepare.id."
                    )
    return replace(nodes, cells=nodes.cells.filter(~repeats)), ids.filter(~repeats)


def feature_columns(table: Table, params: PrepareParams) -> pa.Table | None:
    """Every column but the ID, the label and the split. Text that is all numbers is parsed."""
    taken = {table.get(name) for name in [params.id, *params.labels, params.split, *MASK_NAMES]}
    columns = {name: table.cells[name] for name in table.names if name not in {ROW_INDEX, *taken}}
    if table.decimal:
        as_typed = {table.get(name) for name, kind in params.columns.items() if kind != "number"}
        texts = {name: column for name, column in columns.items() if name not in as_typed}
        columns |= parse_numbers(texts, table.decimal, table.where)
    return pa.table(columns) if columns else None


def id_type(nodes: Table, name: str | None, ids: pa.Array) -> str:
    """A text file has no types, so whole numbers there count as integers."""
    if name is None or nodes.decimal:
        return written_type(ids)
    own, without_row = own_type(nodes.cells[name]), nodes.cells[name].null_count
    try:
        ids[len(ids) - without_row :].cast(own)
    except pa.ArrowInvalid:  # the nodes without a row do not fit the column's type
        return written_type(ids)
    return own
