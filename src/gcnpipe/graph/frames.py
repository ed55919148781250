"""A graph from pandas DataFrames or Arrow tables."""

from dataclasses import replace
from typing import Any

import pandas as pd
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.graph.columns import PrepareParams
from gcnpipe.graph.graph import Graph
from gcnpipe.graph.matrices import as_features, to_arrow
from gcnpipe.graph.roles import find_roles
from gcnpipe.graph.table import ROW_INDEX, Table
from gcnpipe.graph.tables import graph_from_tables


def graph_from_frames(
    nodes: Any, edges: Any, features: Any, known: pa.Array | None, options: dict[str, Any]
) -> Graph:
    table = _table(nodes, "the nodes table")
    links = None if edges is None else _table(edges, "the edges table")
    params = find_roles(table, links, PrepareParams.parse(options), known)
    graph = graph_from_tables(table, links, params, known)
    if features is None:
        return graph
    return replace(graph, features=as_features(features, len(graph), "Graph.from_frames"))


def _table(frame: Any, name: str) -> Table:
    """An index that is more than the row numbers becomes the first column: it may be the IDs."""
    if isinstance(frame, pa.Table):
        return Table(name, frame)
    if not isinstance(frame, pd.DataFrame):
        raise UserError(f"Give {name} as a DataFrame or Arrow table, not {type(frame).__name__}.")
    columns = [(str(title), column) for title, column in frame.items()]
    index = frame.index
    if index.nlevels > 1:
        columns[:0] = [(str(n), index.get_level_values(n)) for n in index.names if n is not None]
    elif index.name is not None or not index.equals(pd.RangeIndex(len(frame))):
        title = ROW_INDEX if index.name is None else str(index.name)
        columns[:0] = [] if title in frame else [(title, index)]
    arrays = [to_arrow(column) for _, column in columns]
    return Table(name, pa.Table.from_arrays(arrays, [title for title, _ in columns]))
