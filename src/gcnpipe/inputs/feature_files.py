"""Features in a file of their own: a matrix, JSON lists of indices, or a table."""

import codecs
from dataclasses import replace
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.formats.encoding import with_encoding
from gcnpipe.inputs.formats.npz import read_matrix
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.from_arrays import MAX_FEATURES, as_features
from gcnpipe.inputs.given_split import find_split, parts_from_table
from gcnpipe.inputs.id_index import ABSENT, IdIndex, as_ids
from gcnpipe.inputs.infer.header import Hints, has_any
from gcnpipe.inputs.infer.id_column import Candidate, Rank, id_candidates
from gcnpipe.inputs.node_table import feature_columns
from gcnpipe.inputs.numerals import to_floats
from gcnpipe.inputs.table import Table

_WORD = r"^(\pL|[\pL\pN_.@-]*[^\PLeE])[\pL\pN_.@-]*$"  # no date, list, phrase or number, even 1e-3


def add_features(graph: Graph, path: Path) -> Graph:
    """A matrix takes the place of the graph's own. Named columns join those of the node table."""
    params = graph.params
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".npy", ".npz"):
        refuse_row_order(graph, path)
        matrix = read_matrix(path)
    elif suffix == ".json":
        matrix, rows = _read_json(path, graph)
        graph = _noting_absent(graph, path, rows)
    else:
        hints = Hints("features", lambda row: has_any(row, [params.id, "id"]))
        table = read_table(path, replace(hints, encoding=params.encodings.get("features")))
        graph = with_encoding(graph, "features", table.name, table.encoding)
        table, rows = _in_node_order(table, graph)
        graph = _noting_absent(graph, path, rows)
        if table.has_header or not table.names:
            return _with_columns(graph, table)
        mark = table.decimal or "."
        matrix = np.array([to_floats(table.cells[n], mark, table.where(n)) for n in table.names]).T
        matrix[rows == ABSENT] = 0
    features = as_features(matrix, len(graph), str(path))
    indexed = suffix == ".json" and sp.issparse(features)
    return replace(graph, features=features, feature_names=None, indexed=indexed)


def refuse_row_order(graph: Graph, source: Path | str) -> None:
    if graph.edge_only:
        raise UserError(
            f"{source} has no IDs, and {graph.edge_only:,} nodes appear only in the edges, so "
            "their order is unknown. Key the features by ID, or give every node a row."
        )


def _noting_absent(graph: Graph, path: Path, rows: Array) -> Graph:
    if not (absent := np.count_nonzero(rows == ABSENT)):
        return graph
    line = f"Nodes that get no features from {path}, as it has no row for them: {absent:,}"
    return replace(graph, warnings=[*graph.warnings, line])


def _read_json(path: Path, graph: Graph) -> tuple[Matrix, Array]:
    """The matrix in {ID: list} or [list], and the entry that each node took.

    A list holds the indices of a node's features, or their values.
    """
    with reading(path, 'JSON such as {"ID": [3, 17]}', msgspec.DecodeError):
        content = limits.read_bytes(path, limits.MAX_DOCUMENT_BYTES).removeprefix(codecs.BOM_UTF8)
        lists = msgspec.json.decode(content, type=dict[str, list[float]] | list[list[float]])
    if isinstance(lists, list):
        refuse_row_order(graph, path)
        return _from_lists(lists, path), np.arange(len(lists))
    rows = _rows_of(graph, pa.array(list(lists), pa.string()), str(path))
    matrix = _from_lists(list(lists.values()), path)
    blank = np.zeros((1, matrix.shape[1]), np.float32)  # the last row, which ABSENT picks
    padded = sp.vstack([matrix, blank], "csr") if sp.issparse(matrix) else np.r_[matrix, blank]
    return padded[rows], rows


def _from_lists(lists: list[list[float]], path: Path) -> Matrix:
    lengths = np.array([len(values) for values in lists], np.int64)
    values = np.fromiter(chain.from_iterable(lists), np.float64)
    indices = (values == values.round()) & (values >= 0) & (values < MAX_FEATURES)
    if len(set(lengths)) == 1:
        # Indices would not repeat within most lists, as the zeros of a vector do.
        repeating = sum(len(set(row)) < len(row) for row in lists)
        if not indices.all() or 2 * repeating > len(lists):
            return values.reshape(len(lists), -1)
    if not indices.all():
        raise UserError(
            f"{path} holds {values[~indices][0]:g}. Its lists must hold whole indices from 0 to "
            f"{MAX_FEATURES - 1:,}, or else be vectors of one length."
        )
    parts = np.ones(len(values), np.float32), values.astype(np.int32), np.r_[0, lengths.cumsum()]
    matrix = sp.csr_array(parts, (len(lists), int(values.max(initial=0)) + 1))
    matrix.sum_duplicates()
    return matrix.sign()


def _rows_of(graph: Graph, keys: pa.Array, where: str) -> Array:
    """Each node's position among `keys`. A few may be ABSENT, and any that have no row."""
    ids, counts = graph.ids, keys.value_counts()
    if len(twice := counts.field("values").filter(pc.greater(counts.field("counts"), 1))):
        fault = f"the ID {twice[0].as_py()!r}" if twice[0].is_valid else "a blank ID"
        raise UserError(f"{where} lists {fault} twice. Keep one row for each node.")
    rows = IdIndex(keys).find(ids, where)
    listed = len(ids) - graph.edge_only
    if not is_few(len(missing := np.flatnonzero(rows[:listed] == ABSENT)), listed):
        raise UserError(
            f"{where} has no features for {len(missing):,} of the {listed:,} nodes, such as "
            f"{ids[int(missing[0])].as_py()!r}. Key it by the same IDs as the nodes and edges."
        )
    return rows


def _in_node_order(table: Table, graph: Graph) -> tuple[Table, Array]:
    """The table joined on its ID column, without it, and the row that each node took.

    With no such column, the rows must be in order already.
    """
    ids, params = graph.ids[: len(graph) - graph.edge_only], graph.params
    key = (table.get(params.id) if table.has_header else None) or _find_key(table, ids, params)
    if key is None:
        refuse_row_order(graph, table.name)
        if len(table.cells) != len(ids):
            raise UserError(
                f"{table.name} has {len(table.cells):,} rows for {len(ids):,} nodes, and no "
                "column of their IDs. Add one, or give one row for each node, in order."
            )
        return table, np.arange(len(ids))
    rows = _rows_of(graph, as_ids(table.cells[key], table.where(key)), table.where(key))
    cells = table.cells.drop_columns(key).take(pa.array(rows, mask=rows == ABSENT))
    return replace(table, cells=cells), rows


def _find_key(table: Table, ids: pa.Array, params: PrepareParams) -> str | None:
    """The column that holds the IDs; or else one that seems meant to, for the join to refuse."""
    candidates = id_candidates(table, params)
    for candidate in candidates:
        keys = candidate.ids(table)
        if candidate.rank == Rank.OTHER and len(keys.unique()) < len(keys):
            continue
        absent = int((IdIndex(keys).find(ids) == ABSENT).sum())
        if candidate.rank == Rank.NAMED_ID or is_few(absent, len(ids)):
            return candidate.name
    features = {table.get(name) for name in params.columns}
    return next((c.name for c in candidates if c.name not in features and _is_key(c, table)), None)


def _is_key(candidate: Candidate, table: Table) -> bool:
    """Is it different in every row, and either named like an ID or mostly single words?"""
    keys = candidate.ids(table)
    words = 2 * pc.match_substring_regex(keys, _WORD).true_count > len(keys)
    return len(keys.unique()) == len(keys) and (words or candidate.rank == Rank.ENDS_IN_ID)


def _with_columns(graph: Graph, table: Table) -> Graph:
    """A split in the table is no feature. It serves if the graph has none of its own."""
    split = table.get(graph.params.split) or find_split(table, graph.params)
    if graph.parts is None and not graph.known:
        notes = [f"Split column: {split}, in {table.name}"] * bool(split)
        graph = replace(graph, parts=parts_from_table(table, split), notes=graph.notes + notes)
    columns = feature_columns(table, graph.params.replace(split=split))
    if columns is None or graph.columns is None:
        return replace(graph, columns=graph.columns if columns is None else columns)
    names = graph.columns.column_names + columns.column_names
    joined = pa.Table.from_arrays(graph.columns.columns + columns.columns, names)
    return replace(graph, columns=Table(f"{table.name} with the node table", joined).cells)
