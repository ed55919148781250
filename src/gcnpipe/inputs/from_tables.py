"""A graph from a table of nodes and a table of edges."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.params import Content, PrepareParams, fold
from gcnpipe.inputs.edge_only import EDGE_ONLY_ADVICE, edge_only_ids
from gcnpipe.inputs.edges import Edges, number_edges
from gcnpipe.inputs.given_split import MASK_NAMES, parts_from_table
from gcnpipe.inputs.id_index import (
    ABSENT,
    IdIndex,
)
from gcnpipe.inputs.infer.edge_only_checks import likely_mistake
from gcnpipe.inputs.infer.ends import named_weights
from gcnpipe.inputs.infer.id_column import better_id
from gcnpipe.inputs.node_table import feature_columns, id_type, one_row_each
from gcnpipe.inputs.numerals import parse_numbers
from gcnpipe.inputs.table import ROW_INDEX, Table

MOST_UNKNOWN_ENDS = 3  # edges of an update that may name unknown nodes, however few the others
TOTALS = ["total", "totals", "grandtotal"]
_CHECK_IDS = (
    "Check prepare.id, prepare.edge_from and prepare.edge_to, and that both files spell IDs "
    "alike. Give every node a row, with a blank label if it has none."
)


def graph_from_tables(
    nodes: Table, edges: Table | None, params: PrepareParams, known: pa.Array | None = None
) -> Graph:
    """`params` must name the columns, as `find_roles` does."""
    rows = len(nodes.cells)
    nodes, ids = one_row_each(nodes, params.id, known)
    row_nodes = None if known is None else _row_nodes(ids, known)
    new_ids = ids if row_nodes is None or known is None else ids.filter(row_nodes >= len(known))
    index = IdIndex(new_ids, known)
    found = _number_edges(edges, index, params)
    added = _edge_only(nodes, edges, index, found, params)
    if len(added):
        params = params.replace(edge_only_nodes=params.edge_only_nodes or "check")
        index = IdIndex(pa.concat_arrays([new_ids, added]), known)
        found = _number_edges(edges, index, params)
    if edges is not None:
        _require_found(nodes, edges, index, found, params)
    if len(ids) and row_nodes is None:
        _refuse_totals(nodes, ids, found, known)
    warnings = found.warnings() + _unread_columns(edges, params)
    if repeated := rows - len(ids):
        warnings.append(f"Rows of {nodes.name} left out, as they repeat another: {repeated:,}")
    if len(added):
        warnings += _edge_only_lines(nodes, added, params)
        nodes, ids = _with_blank_rows(nodes, len(added)), pa.concat_arrays([ids, added])
        row_nodes = None if known is None else _row_nodes(ids, known)
    graph = Graph(
        ids=ids,
        row_nodes=row_nodes,
        edge_only=len(added),
        edges=found.pairs,
        weights=found.weights,
        edge_columns=_parsed(edges, found.columns),
        columns=feature_columns(nodes, params),
        id_type=id_type(nodes, params.id, ids),
        by_name=_found_by_name(nodes, edges),
        params=params,
        known=0 if known is None else len(known),
        dropped={"edges_to_absent_nodes": found.absent, "repeated_node_rows": repeated},
        notes=_notes(edges, params),
        warnings=warnings,
    )
    if known is not None or params.is_about_links:
        return graph
    labels = LabelColumns(nodes.cells.select(params.labels), nodes.name, nodes.decimal)
    return replace(graph, label_columns=labels, parts=parts_from_table(nodes, params.split))


def _found_by_name(nodes: Table, edges: Table | None) -> dict[Content, list[str]]:
    found: dict[Content, list[str]] = {
        "masks": list(filter(None, map(nodes.get, MASK_NAMES))),
        "weights": [f"edges.{name}" for name in named_weights(edges)] if edges else [],
    }
    return {content: names for content, names in found.items() if names}


def _notes(edges: Table | None, params: PrepareParams) -> list[str]:
    notes = [f"ID column: {params.id or 'none, so rows are numbered from 0'}"]
    if edges is not None:
        start, end, weight = params.edge_from, params.edge_to, params.weight
        notes.append(f"Edge columns: {start} -> {end}; weight: {weight or 'none'}")
    return notes + [f"Split column: {params.split}"] * bool(params.split)


def _other_columns(edges: Table, params: PrepareParams) -> list[str]:
    """Those of the edge table that may be features."""
    used = params.edge_from, params.edge_to, params.weight, ROW_INDEX
    return [name for name in edges.names if name not in used]


def _wanted_columns(edges: Table, params: PrepareParams) -> list[str]:
    names = _other_columns(edges, params)
    if params.edge_columns is None:
        return names
    wanted = {edges.get(name) for name, kind in params.edge_columns.items() if kind != "ignore"}
    return [name for name in names if name in wanted]


def _unread_columns(edges: Table | None, params: PrepareParams) -> list[str]:
    if edges is None or not len(edges.cells):
        return []
    wanted = _wanted_columns(edges, params)
    unread = [name for name in _other_columns(edges, params) if name not in wanted]
    line = f"Edge columns left out, as prepare.edge_columns gives them no use: {some(unread)}"
    return [line] if unread else []


def _parsed(edges: Table | None, columns: pa.Table | None) -> pa.Table | None:
    if edges is None or columns is None or not edges.decimal:
        return columns
    texts = {name: columns[name] for name in columns.column_names}
    return pa.table(texts | parse_numbers(texts, edges.decimal, edges.where))


def _row_nodes(ids: pa.Array, known: pa.Array) -> Array | None:
    """Each row's node number, if any row is of a known node."""
    numbers = IdIndex(known).find(ids)
    if (is_new := numbers == ABSENT).all():
        return None
    numbers[is_new] = len(known) + np.arange(np.count_nonzero(is_new))
    return numbers


def _number_edges(edges: Table | None, index: IdIndex, params: PrepareParams) -> Edges:
    if edges is None or not len(edges.cells):
        return Edges(np.empty((0, 2), np.int32))
    weight = params.weight if isinstance(params.weight, str) else None
    ends = [str(params.edge_from), str(params.edge_to)]
    return number_edges(edges, ends, weight, index, _wanted_columns(edges, params))


def _edge_only(
    nodes: Table, edges: Table | None, index: IdIndex, found: Edges, params: PrepareParams
) -> pa.Array:
    """The nodes to add. Unasked, a few are taken for strays, and many for unlabelled nodes."""
    mode = params.edge_only_nodes or ("drop" if params.recorded or found.mostly_found else "check")
    if index.known is not None and params.edge_only_nodes is None:
        mode = "drop"
    possible = found.absent and params.id is not None
    if edges is None or mode == "drop" or not possible:
        return index.ids[:0]
    added = edge_only_ids(edges, [str(params.edge_from), str(params.edge_to)], index.ids)
    if index.known is not None:
        return added.filter(IdIndex(index.known).find(added) == ABSENT)
    if mode == "check" and len(added):
        complaint = found.complaint(edges.name, f"column {params.id!r} of {nodes.name}")
        if remedy := better_id(nodes, edges, params, None):
            raise UserError(f"{complaint} {remedy}")
        if mistake := likely_mistake(edges, index.ids, added, params):
            raise UserError(f"{complaint} {mistake} {_CHECK_IDS} {EDGE_ONLY_ADVICE}")
    return added


def _edge_only_lines(nodes: Table, added: pa.Array, params: PrepareParams) -> list[str]:
    example = added[0].as_py()
    lines = [f"Nodes only in the edges, such as {example!r}, taken as unlabelled: {len(added):,}"]
    if feature_columns(nodes, params) is not None:
        lines.append("Their columns are blank, so scores on the nodes with a row may flatter them")
    return lines


def _with_blank_rows(nodes: Table, count: int) -> Table:
    rows = np.arange(len(nodes.cells) + count)
    return replace(nodes, cells=nodes.cells.take(pa.array(rows, mask=rows >= len(nodes.cells))))


def _require_found(
    nodes: Table, edges: Table, index: IdIndex, found: Edges, params: PrepareParams
) -> None:
    if index.known is not None:
        _require_most_found(edges, found, index)
    elif params.id is None and found.absent:  # numbers that miss once may be off by one throughout
        raise UserError(
            f"{found.complaint(edges.name, nodes.name)} No ID column fits, so nodes are numbered "
            f"by row, from {index.ids[0]} to {index.ids[-1]}. Add an ID column and give --id."
        )
    elif not found.mostly_found:
        where = f"column {params.id!r} of {nodes.name}"
        could_add = params.edge_only_nodes in (None, "drop")
        advice = f"{_CHECK_IDS} {EDGE_ONLY_ADVICE}" if could_add else _CHECK_IDS
        remedy = better_id(nodes, edges, params, None) or advice
        raise UserError(f"{found.complaint(edges.name, where)} {remedy}")


def _require_most_found(edges: Table, found: Edges, index: IdIndex) -> None:
    """A day's edges may name a few strangers. But IDs are spelt in another way if most do, or if
    several do and none names any of the new nodes.
    """
    missed = len(index.ids) and index.known is not None and (found.pairs < len(index.known)).all()
    if found.absent > max(len(found.pairs), MOST_UNKNOWN_ENDS) or (missed and found.absent > 1):
        raise UserError(
            f"{found.complaint(edges.name, 'the trained graph or among the new nodes')} "
            "Spell IDs as in training, and give each new node a row with --nodes."
        )


def _refuse_totals(nodes: Table, ids: pa.Array, edges: Edges, known: pa.Array | None) -> None:
    """A last row that starts with Total is a node only if an edge names it."""
    first = str(nodes.cells[0][-1].as_py())
    last = len(ids) - 1 + (0 if known is None else len(known))
    if fold(first).rstrip(":") in TOTALS and last not in edges.pairs:
        raise UserError(f"{nodes.name} ends in a row of totals ({first!r}). Remove that row.")
