"""A graph from a table of nodes and a table of edges."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError, some
from gcnpipe.graph.arrow import to_positions
from gcnpipe.graph.columns import PrepareParams, fold
from gcnpipe.graph.edges import Edges, number_edges
from gcnpipe.graph.graph import UNLABELLED, Graph
from gcnpipe.graph.id_column import better_id
from gcnpipe.graph.ids import ABSENT, IdIndex, as_ids, known_numbers, row_numbers
from gcnpipe.graph.labels import (
    encode_labels,
    marker_notes,
    mask_from_words,
    parts_from_masks,
    parts_from_words,
)
from gcnpipe.graph.numbers import parse_numbers
from gcnpipe.graph.table import ROW_INDEX, Table

_MASK_NAMES = ["train_mask", "val_mask", "test_mask"]
_TOTALS = ["total", "totals", "grandtotal"]


def graph_from_tables(
    nodes: Table, edges: Table | None, params: PrepareParams, known: pa.Array | None = None
) -> Graph:
    """`params` must name the columns, as `find_roles` does."""
    rows = len(nodes.cells)
    nodes, ids = _one_row_each(nodes, params.id, known)
    found = _edges(nodes, edges, IdIndex(ids, known), params)
    _refuse_totals(nodes, ids, found, known)
    labels, classes, parts = np.full(len(ids), UNLABELLED, np.int32), list[str](), None
    if known is None:
        where = nodes.where(str(params.label))
        labels, classes = encode_labels(nodes.cells[params.label], params.unlabelled, where)
        parts = _parts(nodes, params.split)
    return Graph(
        ids=ids,
        edges=found.pairs,
        weights=found.weights,
        labels=labels,
        classes=classes,
        columns=feature_columns(nodes, params),
        parts=parts,
        kinds=params.columns,
        known=0 if known is None else len(known),
        dropped={"edges_to_absent_nodes": found.absent, "repeated_node_rows": rows - len(ids)},
        notes=_notes(nodes, edges, params) if known is None else [],
    )


def feature_columns(table: Table, params: PrepareParams) -> pa.Table | None:
    """Every column but the ID, the label and the split. Text that is all numbers is parsed."""
    taken = {table.get(name) for name in [params.id, params.label, params.split, *_MASK_NAMES]}
    columns = {name: table.cells[name] for name in table.names if name not in {ROW_INDEX, *taken}}
    if table.decimal:
        as_typed = {table.get(name) for name, kind in params.columns.items() if kind != "number"}
        texts = {name: column for name, column in columns.items() if name not in as_typed}
        columns |= parse_numbers(texts, table.decimal, table.where)
    return pa.table(columns) if columns else None


def _notes(nodes: Table, edges: Table | None, params: PrepareParams) -> list[str]:
    notes = [f"ID column: {params.id or 'none, so rows are numbered from 0'}"]
    if edges is not None:
        start, end, weight = params.edge_from, params.edge_to, params.weight
        notes.append(f"Edge columns: {start} -> {end}; weight: {weight or 'none'}")
        if unused := [name for name in edges.names if name not in (start, end, weight, ROW_INDEX)]:
            notes.append(f"Edge columns not used: {some(unused)}; --weight can name one")
    return notes + marker_notes(nodes.cells[params.label], params.unlabelled)


def _one_row_each(nodes: Table, name: str | None, known: pa.Array | None) -> tuple[Table, pa.Array]:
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
    if known is not None and len(old := np.flatnonzero(known_numbers(ids, known) != ABSENT)):
        raise UserError(
            f"{nodes.name}: the node {ids[int(old[0])].as_py()!r} is already in the trained graph. "
            "List only new nodes; data/predictions.csv has the others."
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


def _edges(nodes: Table, edges: Table | None, index: IdIndex, params: PrepareParams) -> Edges:
    if edges is None or not len(edges.cells):
        return Edges(np.empty((0, 2), np.int32))
    weight = params.weight if isinstance(params.weight, str) else None
    found = number_edges(edges, [str(params.edge_from), str(params.edge_to)], weight, index)
    if params.id is None and found.absent:  # numbers that miss once may be off by one throughout
        raise UserError(
            f"{found.complaint(edges.name, nodes.name)} No ID column fits, so nodes are numbered "
            f"by row, from {index.ids[0]} to {index.ids[-1]}. Add an ID column and give --id."
        )
    if not found.mostly_found:
        where = f"column {params.id!r} of {nodes.name}"
        where += "" if index.known is None else " or in the trained graph"
        remedy = better_id(nodes, edges, params, index.known)
        raise UserError(f"{found.complaint(edges.name, where)} {remedy}")
    if index.known is not None and found.absent:  # old edges must not hide the new ones' faults
        fresh = replace(found, pairs=found.pairs[found.pairs.max(1) >= len(index.known)])
        if not fresh.mostly_found:
            where = f"{nodes.name} or in the trained graph"
            raise UserError(
                f"Edges between known nodes aside, {fresh.complaint(edges.name, where)} "
                "Spell IDs alike in both files, or give only the new nodes' edges."
            )
    return found


def _refuse_totals(nodes: Table, ids: pa.Array, edges: Edges, known: pa.Array | None) -> None:
    """A last row that starts with Total is a node only if an edge names it."""
    first = str(nodes.cells[0][-1].as_py())
    last = len(ids) - 1 + (0 if known is None else len(known))
    if fold(first).rstrip(":") in _TOTALS and last not in edges.pairs:
        raise UserError(f"{nodes.name} ends in a row of totals ({first!r}). Remove that row.")


def _parts(nodes: Table, split: str | None) -> Array | None:
    if split is not None:
        return parts_from_words(nodes.cells[split], nodes.where(split))
    names = [nodes.get(name) for name in _MASK_NAMES]
    if not any(names):
        return None
    nobody = np.zeros(len(nodes.cells), bool)
    masks = [mask_from_words(nodes.cells[n], nodes.where(n)) if n else nobody for n in names]
    return parts_from_masks(masks, len(nodes.cells), nodes.name)
