"""A graph from a PyTorch Geometric `Data`, or from anything with the same attributes."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.inputs.edges import Edges, check_weights
from gcnpipe.inputs.from_arrays import edges_from_pairs, graph_from_arrays
from gcnpipe.inputs.given_split import MASK_NAMES
from gcnpipe.inputs.id_index import as_ids
from gcnpipe.inputs.python_values import parse_options, to_arrow

_WHERE = "Graph.from_pyg"


def graph_from_pyg(data: Any, ids: Any, options: dict[str, Any], known: Any = None) -> Graph:
    if hasattr(data, "node_types"):
        raise UserError(
            f"{_WHERE} takes one kind of node, and this HeteroData has {data.node_types}. "
            "Pass data.to_homogeneous(), or a Data of the nodes to predict for."
        )
    if (index := _array(data, "edge_index")) is None or hasattr(data, "len"):
        raise UserError(
            f"{_WHERE} takes a Data with an edge_index, not this {type(data).__name__}. "
            "Of a data set, pass dataset[0], without the transform ToSparseTensor."
        )
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu":
        raise UserError(
            f"{_WHERE}: edge_index must be integers of shape [2, E], "
            f"not {index.dtype} of shape {index.shape}."
        )
    x, y = _array(data, "x"), _array(data, "y")
    nodes = _count_nodes(data, x, y, index)
    edges = edges_from_pairs(index.T, nodes, _WHERE)
    params = parse_options(options)
    if params.weight is not False and (weights := _per_edge(data, "edge_weight", edges, 1)):
        edges = replace(edges, weights=check_weights(weights[0], f"{_WHERE}, edge_weight"))
    columns = {f"edge_attr_{i}": c for i, c in enumerate(_per_edge(data, "edge_attr", edges))}
    if types := _per_edge(data, "edge_type", edges, 1):
        columns["edge_type"] = types[0]

    masks = [_array(data, name) for name in MASK_NAMES]
    x = x[:, None] if x is not None and x.ndim == 1 else x
    ids = ids.tolist() if hasattr(ids, "detach") else ids
    graph = graph_from_arrays(_WHERE, nodes, edges, params, x, y, ids, masks)
    graph = replace(graph, edge_columns=pa.table(columns) if columns else None)
    return graph if known is None else _new_part(graph, as_ids(to_arrow(known), "known"))


def _new_part(graph: Graph, known: pa.Array) -> Graph:
    """The nodes that follow the known ones, and their edges."""
    count, numbers = len(known), np.arange(len(graph), dtype=np.int32)
    if len(graph) <= count or not graph.ids[:count].equals(known):
        raise UserError(
            f"{_WHERE}: with known=, the Data must hold the {count:,} known nodes in their order, "
            "then new ones. If they were named by ids=, name them all again."
        )
    edges = np.flatnonzero((graph.edges >= count).any(1))
    return graph.part(numbers[count:], edges, numbers, known=count)


def _array(data: Any, name: str) -> Any:
    """The attribute for NumPy or SciPy, from whichever device; or None."""
    value: Any = getattr(data, name, None)
    if not hasattr(value, "detach"):
        return value if value is None or sp.issparse(value) else np.asarray(value)
    tensor = value.detach().cpu()
    if tensor.is_floating_point() and tensor.element_size() < 4:  # NumPy has no bfloat16
        tensor = tensor.float()
    if str(tensor.layout) == "torch.strided":
        return tensor.numpy()
    entries = tensor.to_sparse_coo().coalesce()
    places = tuple(entries.indices().numpy())
    return sp.coo_array((entries.values().numpy(), places), tuple(tensor.shape))


def _count_nodes(data: Any, x: Any, y: Any, index: Any) -> int:
    if x is not None:
        return int(x.shape[0])
    if "num_nodes" in getattr(data, "_store", vars(data)):  # else PyG guesses it from the edges
        return int(data.num_nodes)
    return max(int(index.max(initial=0)) + 1, len(y) if y is not None and y.ndim else 0)


def _per_edge(data: Any, name: str, edges: Edges, width: int | None = None) -> list[Any]:
    """The attribute's columns, each [E]."""
    if (values := _array(data, name)) is None:
        return []
    values = values.toarray() if sp.issparse(values) else values
    matrix = values[:, None] if values.ndim == 1 else values
    fits = matrix.ndim == 2 and matrix.shape == (len(edges.pairs), width or matrix.shape[1])
    if not fits or matrix.dtype.kind not in "biuf":
        raise UserError(
            f"{_WHERE}: {name} must have {'one number' if width else 'a row of numbers'} for each "
            f"of the {len(edges.pairs):,} edges, not {values.dtype} of shape {values.shape}."
        )
    return list(np.ascontiguousarray(matrix.T))
