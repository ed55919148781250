"""Many small graphs, from a table of the graphs, one of all their nodes and one of their edges."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.adjacency import link_matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import to_positions
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.linked import WHOLE_GRAPHS, Linked
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edges import no_edges
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.formats.encoding import with_encoding
from gcnpipe.inputs.given_split import parts_from_table
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.infer.graph_keys import find_keys, node_keys
from gcnpipe.inputs.infer.header import Hints
from gcnpipe.inputs.infer.roles import find_labels, find_split_column
from gcnpipe.inputs.node_table import feature_columns, id_type, one_row_each
from gcnpipe.inputs.table import Table, in_memory

ROLES = "graphs", "nodes", "edges"
DEGREE = "nodes.number of neighbours"  # a column that every node gets, so that none is blank


def read_whole_graphs(
    files: Mapping[str, Path], params: PrepareParams, known: pa.Array | None
) -> Graph:
    if set(files) != set(ROLES):
        raise UserError(
            "--graphs goes with one table of --nodes and one of --edges, and no others."
        )
    tables = [
        in_memory(read_table(Path(files[role]), Hints(role, encoding=params.encodings.get(role))))
        for role in ROLES
    ]
    graph = whole_graphs(tables[0], tables[1], tables[2], params, known)
    for role, table in zip(ROLES, tables, strict=True):
        graph = with_encoding(graph, role, table.name, table.encoding)
    return graph


def whole_graphs(
    graphs: Table, nodes: Table, edges: Table, params: PrepareParams, known: pa.Array | None = None
) -> Graph:
    """With the `known` IDs of a trained model, they are new graphs, whatever they are called."""
    for table in graphs, nodes:
        if not len(table.cells):
            raise UserError(f"{table.name} has no rows.")
    if not edges.names or (known is None and not len(edges.cells)):  # new graphs may be lone nodes
        raise no_edges(edges)
    if known is None:
        labels, split = find_labels(graphs, params), find_split_column(graphs, params)
        params = params.replace(label=labels[0] if len(labels) == 1 else labels, split=split)
    params = find_keys(graphs, nodes, edges, params)
    keys, ends = params.graph_id, [str(params.edge_from), str(params.edge_to)]
    graphs, ids = one_row_each(graphs, keys["graphs"], None)

    index = IdIndex(ids)
    owners = _found(index.find(nodes.cells[keys["nodes"]]), nodes, keys["nodes"], graphs.name)
    if len(empty := np.setdiff1d(np.arange(len(ids)), owners)):
        raise UserError(
            f"The graph {ids[int(empty[0])].as_py()!r} has no row in {nodes.name}. "
            f"Add its nodes, or remove it from {graphs.name}."
        )
    if key := keys.get("edges"):
        _found(index.find(edges.cells[key]), edges, key, graphs.name)
    node_ids = _node_ids(nodes, str(params.id), keys["nodes"] if key else None)
    numbers = {end: IdIndex(node_ids).find(node_keys(edges, end, key)) for end in ends}
    pairs = np.column_stack([_found(numbers[end], edges, end, nodes.name, key) for end in ends])
    if len(across := np.flatnonzero(np.not_equal(*owners[pairs].T))):
        raise UserError(f"{edges.name}: data row {across[0] + 1} links two graphs. Remove it.")

    (links,) = link_matrices(pairs, None, len(owners), directed=False)
    columns = _columns(nodes, "nodes", [keys["nodes"], params.id], params) | {
        DEGREE: np.diff(links.indptr)
    }
    edge_columns = _columns(edges, "edges", [keys.get("edges"), *ends], params)
    linked = Linked(
        WHOLE_GRAPHS,
        np.repeat(np.arange(2, dtype=np.int8), [len(ids), len(owners)]),
        np.repeat(np.arange(2, dtype=np.int8), [len(pairs), len(owners)]),
        [feature_columns(graphs, params.replace(id=keys["graphs"])), pa.table(columns)],
        [pa.table(edge_columns) if edge_columns else None, None],
    )
    before = 0 if known is None else len(known)
    memberships = np.column_stack([len(ids) + np.arange(len(owners)), owners])
    graph = Graph(
        pa.concat_arrays([ids, pc.binary_join_element_wise("nodes", node_ids, ":").cast(ids.type)]),
        np.concatenate([len(ids) + pairs, memberships], dtype=np.int32) + np.int32(before),
        id_type=id_type(graphs, keys["graphs"], ids),
        params=params,
        linked=linked,
        known=before,
        notes=[f"Graphs: {len(ids):,}, with {len(owners):,} nodes and {len(pairs):,} edge rows"],
    )
    if known is not None:
        return graph
    label_columns = LabelColumns(graphs.cells.select(params.labels), graphs.name, graphs.decimal)
    return replace(graph, label_columns=label_columns, parts=parts_from_table(graphs, params.split))


def _node_ids(nodes: Table, column: str, graph: str | None) -> pa.Array:
    """With the column of their `graph`, the nodes' own IDs may restart in each."""
    ids = node_keys(nodes, column, graph)
    first = _found(to_positions(pc.index_in(ids, ids, skip_nulls=True)), nodes, column, nodes.name)
    if len(twice := np.flatnonzero(first != np.arange(len(ids)))):
        row = int(twice[0])
        raise UserError(
            f"{nodes.where(column)}: data rows {first[row] + 1} and {row + 1} are both the node "
            f"{ids[row].as_py()!r}. Give each node one row."
            + " If IDs restart in each graph, the edges need the graph's column too."
            * (not graph)
        )
    return ids


def _found(
    numbers: Array, table: Table, column: str, listing: str, graph: str | None = None
) -> Array:
    """`numbers`, if none is ABSENT. Leaving that row out would quietly make another graph."""
    if not len(absent := np.flatnonzero(numbers == ABSENT)):
        return numbers
    row = int(absent[0])
    where, cell = f"{table.where(column)}: data row {row + 1}", table.cells[column][row].as_py()
    if cell is None:
        raise UserError(f"{where} is blank. Fill it in, or remove the row.")
    within = f" for the graph {table.cells[graph][row].as_py()!r}" if graph else ""
    raise UserError(
        f"{where} names {cell!r}, which is not in {listing}{within}. "
        "Add it there, or mend or remove the row."
    )


def _columns(
    table: Table, name: str, keys: list[str | None], params: PrepareParams
) -> dict[str, pa.Array]:
    """The table's other columns, under names such as nodes.element."""
    kinds = {key.removeprefix(f"{name}."): kind for key, kind in params.columns.items()}
    rest = replace(table, cells=table.cells.drop_columns(list(filter(None, keys))))
    parsed = feature_columns(rest, PrepareParams(columns=kinds)) if rest.names else None
    return {f"{name}.{column}": parsed[column] for column in parsed.column_names} if parsed else {}
