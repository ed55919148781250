"""A graph from pandas DataFrames or Arrow tables."""

from dataclasses import replace
from itertools import chain
from typing import Any

import pandas as pd
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import is_text
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import LINKS, fold
from gcnpipe.inputs.feature_files import refuse_row_order
from gcnpipe.inputs.from_arrays import as_features, column_names
from gcnpipe.inputs.from_tables import graph_from_tables
from gcnpipe.inputs.id_index import ABSENT, IdIndex, as_ids
from gcnpipe.inputs.infer.roles import LABEL_NAMES, find_roles
from gcnpipe.inputs.linked.reader import graph_from_edges_alone, graph_from_linked
from gcnpipe.inputs.node_table import feature_columns
from gcnpipe.inputs.python_values import parse_options, to_arrow, values_among_words
from gcnpipe.inputs.table import ROW_INDEX, Table
from gcnpipe.inputs.updates import graph_of_edges
from gcnpipe.inputs.whole_graphs import whole_graphs


def graph_from_frames(
    nodes: Any, edges: Any, graphs: Any, features: Any, known: Any, options: dict[str, Any]
) -> Graph:
    if known is not None and not (isinstance(known, pa.Array) and is_text(known)):
        known = as_ids(to_arrow(known), "known")
    if known is None and graphs is None and not (options["label"] or _has_labels(nodes)):
        options = {"task": LINKS} | options
    if graphs is not None:
        if features is not None:
            raise UserError("features= does not go with graphs=. Give them as columns.")
        frames = {"graphs": graphs, "nodes": nodes, "edges": edges}
        of_graphs, of_nodes, of_edges = (as_table(f, f"the {n} table") for n, f in frames.items())
        return whole_graphs(of_graphs, of_nodes, of_edges, parse_options(options), known)
    if (
        isinstance(nodes, dict)
        or isinstance(edges, dict)
        or options.get("tables")
        or options.get("link")
    ):
        if features is not None:
            raise UserError("features= does not go with several tables. Give them as columns.")
        tables = _by_name(nodes, "nodes"), _by_name(edges, "edges")
        return graph_from_linked(*tables, parse_options(options), known)
    links = None if edges is None else as_table(edges, "the edges table")
    if known is None and nodes is None and links is not None:
        return graph_from_edges_alone("edges", links, parse_options(options))
    if known is not None and (nodes is None or not len(nodes)):
        return graph_of_edges(links, parse_options(options), known)
    table = as_table(nodes, "the nodes table")
    params = find_roles(table, links, parse_options(options), known)
    graph = graph_from_tables(table, links, params, known)
    if known is not None and links is None and options["id"] is None:
        # With no edges, only the model can tell whether the first column is the ID or a feature.
        graph = replace(graph, columns=feature_columns(table, params.replace(id=None)))
    if graph.label_columns and isinstance(nodes, pd.DataFrame) and params.labels[0] in nodes:
        typed = values_among_words(nodes[params.labels[0]])
        graph = replace(graph, label_columns=replace(graph.label_columns, among_words=typed))
    if features is None:
        return graph
    if isinstance(features, pd.DataFrame) and params.id in features:
        features = features.set_index(params.id)
    if not isinstance(features, pd.DataFrame) or features.index.name is None:
        refuse_row_order(graph, "Graph.from_frames: the features matrix")
    if isinstance(features, pd.DataFrame):
        features = _in_node_order(features, nodes, graph.ids)
    matrix = as_features(features, len(graph), "Graph.from_frames")
    return replace(graph, features=matrix, feature_names=column_names(features))


def _has_labels(nodes: Any) -> bool:
    """Is there a column that goes for the label by its name alone?"""
    frames = nodes.values() if isinstance(nodes, dict) else [nodes]
    names = (getattr(f, "column_names", None) or getattr(f, "columns", []) for f in frames)
    return any(fold(str(name)) in LABEL_NAMES for name in chain(*names))


def _by_name(frames: Any, role: str) -> dict[str, Table]:
    named = frames if isinstance(frames, dict) else {} if frames is None else {role: frames}
    return {str(name): as_table(frame, f"the table {name!r}") for name, frame in named.items()}


def _in_node_order(features: pd.DataFrame, nodes: Any, ids: pa.Array) -> pd.DataFrame:
    """An index holds the IDs, unless it is nameless and only counts rows or repeats the nodes'."""
    index, counting = features.index, pd.RangeIndex(len(features))
    theirs = nodes.index if isinstance(nodes, pd.DataFrame) else counting
    if index.name is None and index.equals(theirs):
        return features
    if index.name is None and index.equals(counting):
        if not counting.isin(theirs).all():  # if the nodes were shuffled, it reads both ways
            return features
    elif index.is_unique and index.nlevels == 1:
        rows = IdIndex(as_ids(to_arrow(index), "the features' index")).find(ids)
        if (rows != ABSENT).all():
            return features.iloc[rows]
    raise UserError(
        "Graph.from_frames: the features' index does not say which row is each node's. Give them "
        "a named index with every node's ID once, or pass features.to_numpy() in the nodes' order."
    )


def as_table(frame: Any, name: str) -> Table:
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
