"""A graph from arrays whose rows are already in node order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.arrow import own_type
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edges import Edges, check_weights
from gcnpipe.inputs.given_split import parts_from_masks
from gcnpipe.inputs.id_index import as_ids, row_numbers
from gcnpipe.inputs.python_values import parse_options, to_arrow, values_among_words

MAX_FEATURES = 2**22  # the first layer holds a row of weights for each


def graph_from_matrices(
    adjacency: Any,
    features: Any,
    labels: Any,
    ids: Any,
    masks: Sequence[Any] | None,
    known: Any,
    options: dict[str, Any],
) -> Graph:
    where = "Graph.from_matrices"
    if masks is not None and len(masks) != 3:
        raise UserError(
            f"{where}: give three masks, for train, validation and test, not {len(masks)}. "
            "With no validation nodes, make the second all false."
        )
    edges, nodes = edges_from_adjacency(adjacency, where), np.shape(adjacency)[0]
    before = 0 if known is None else len(known)
    params = parse_options(options)
    return graph_from_arrays(where, nodes, edges, params, features, labels, ids, masks, before)


def graph_from_arrays(
    where: str,
    nodes: int,
    edges: Edges,
    params: PrepareParams,
    features: Any = None,
    labels: Any = None,
    ids: Any = None,
    masks: Sequence[Any] | None = None,
    known: int = 0,
) -> Graph:
    if (nodes := nodes - known) < 1:
        raise UserError(f"{where}: the adjacency must cover {known:,} known nodes, then new ones.")
    id_type = "int64"
    if ids is not None:
        given = _per_node(ids, nodes, f"{where}: the IDs")
        ids, id_type = as_ids(given, where), own_type(given)
        if ids.null_count or len(ids.unique()) < nodes:
            raise UserError(f"{where}: an ID is blank or repeated. Give each node its own.")
    return Graph(
        ids=row_numbers(nodes, known) if ids is None else ids,
        edges=edges.pairs,
        weights=edges.weights,
        label_columns=None if labels is None else _label_columns(labels, nodes, where),
        features=None if features is None else as_features(features, nodes, where),
        feature_names=column_names(features),
        parts=None if masks is None else parts_from_masks(masks, nodes, where),
        id_type=id_type,
        params=params,
        known=known,
        warnings=edges.warnings(),
    )


def edges_from_adjacency(adjacency: Any, where: str, weighted: bool = True) -> Edges:
    adjacency = _as_matrix(adjacency)
    shape = adjacency.shape
    if len(shape) != 2 or shape[0] != shape[1] or adjacency.dtype.kind not in "biuf":
        raise UserError(
            f"{where}: the adjacency must be N x N numbers, not {adjacency.dtype} of shape {shape}."
        )
    entries = sp.coo_array(adjacency)
    stored = entries.data != 0
    pairs = np.stack([entries.row[stored], entries.col[stored]], 1).astype(np.int32, copy=False)
    weights = entries.data[stored]
    return Edges(
        pairs, check_weights(weights, where) if weighted and (weights != 1).any() else None
    )


def edges_from_pairs(pairs: Array, nodes: int, where: str) -> Edges:
    """From node numbers, as [E, 2] or [2, E]."""
    if pairs.ndim != 2 or 2 not in pairs.shape or pairs.dtype.kind not in "iu":
        raise UserError(f"{where}: the edges must be integers of shape [E, 2] or [2, E].")
    if len(outside := pairs[(pairs < 0) | (pairs >= nodes)]):
        raise UserError(
            f"{where}: an edge names node {outside[0]}, but nodes count from 0 to {nodes - 1}."
        )
    return Edges(np.ascontiguousarray(pairs if pairs.shape[1] == 2 else pairs.T, np.int32))


def as_features(matrix: Any, nodes: int, where: str) -> Matrix:
    """A checked float32 matrix, sparse if it came so."""
    matrix = _as_matrix(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != nodes or matrix.dtype.kind not in "biuf":
        raise UserError(
            f"{where}: the features must be numbers, in one row for each of the {nodes:,} nodes, "
            f"not {matrix.dtype} of shape {matrix.shape}."
        )
    if matrix.shape[1] > MAX_FEATURES:
        raise UserError(
            f"{where} has {matrix.shape[1]:,} features, and the limit is {MAX_FEATURES:,}. "
            "Number them from 0 without gaps, or leave out the rarest."
        )
    with np.errstate(over="ignore"):  # reported below
        matrix = matrix.astype(np.float32, copy=False)
    matrix = sp.csr_array(matrix) if sp.issparse(matrix) else np.ascontiguousarray(matrix)
    values = matrix.data if sp.issparse(matrix) else matrix.ravel()
    if not all(np.isfinite(values[part]).all() for part in chunks(len(values))):
        raise UserError(
            f"{where}: the features hold NaN or infinite values. Fill them in, or give the "
            "features as columns of a table, where cells may be missing."
        )
    return matrix


def column_names(matrix: Any) -> list[str] | None:
    """A DataFrame's, unless they merely count its columns."""
    names = list(getattr(matrix, "columns", []))
    return None if names == list(range(len(names))) else list(map(str, names))


def _as_matrix(values: Any) -> Any:
    if sp.issparse(values):
        return values
    try:
        matrix = np.asarray(values)
    except ValueError:
        raise UserError("A matrix has rows of several lengths. Give each row as many.") from None
    # NumPy makes objects of a DataFrame that has booleans beside numbers, or nullable columns.
    is_frame = matrix.ndim == 2 and hasattr(values, "iloc")
    if matrix.dtype == object and is_frame and all(d.kind in "biuf" for d in values.dtypes):
        return values.to_numpy(np.float64, na_value=np.nan)
    return matrix


def _label_columns(labels: Any, nodes: int, where: str) -> LabelColumns:
    """One value for each node, or a matrix with a column for each label."""
    columns = {"labels": labels}
    if getattr(labels, "ndim", 1) == 2 and labels.shape[1] > 1:
        matrix = labels.toarray() if sp.issparse(labels) else np.asarray(labels)
        names = column_names(labels) or list(map(str, range(matrix.shape[1])))
        columns = dict(zip(names, matrix.T, strict=True))
    cells = {name: _per_node(c, nodes, f"{where}: the labels") for name, c in columns.items()}
    typed = values_among_words(labels) if len(columns) == 1 else None
    return LabelColumns(pa.table(cells), where, among_words=typed)


def _per_node(values: Any, nodes: int, what: str) -> pa.Array:
    if isinstance(values, np.ndarray) and values.shape == (nodes, 1):
        values = values[:, 0]
    if getattr(values, "ndim", 1) != 1 or len(values) != nodes:
        raise UserError(
            f"{what} must be one value for each of the {nodes:,} nodes, "
            f"not of shape {np.shape(values)}."
        )
    return to_arrow(values)
