"""A graph from nodes and edges that carry attributes, as in GraphML or NetworkX.

They become a table of each, and then follow the rules of tables.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams, fold
from gcnpipe.inputs.from_tables import graph_from_tables
from gcnpipe.inputs.infer.drawing import drawing_attributes, is_display_name
from gcnpipe.inputs.infer.ends import named_weights
from gcnpipe.inputs.infer.roles import LABEL_NAMES, find_roles
from gcnpipe.inputs.python_values import to_arrow, values_among_words
from gcnpipe.inputs.table import Table

Attributes = dict[str, Any]
ID, SOURCE, TARGET = "id", "source", "target"


@dataclass(frozen=True)
class Network:
    name: str  # what messages call it
    nodes: dict[Any, Attributes]
    edges: list[tuple[Any, Any, Attributes]]
    directed: bool
    node_defaults: Attributes = field(default_factory=dict)
    edge_defaults: Attributes = field(default_factory=dict)
    decimal: str | None = None  # "." if every value is still text
    warnings: list[str] = field(default_factory=list)


def flatten(attributes: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each name and value. {"graphics": {"x": 2}} gives graphics.x and 2."""
    for key, value in attributes.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def graph_from_network(
    network: Network, params: PrepareParams, known: pa.Array | None = None
) -> Graph:
    if not network.nodes:
        raise UserError(f"{network.name} has no nodes.")
    if known is None and not network.edges:
        raise UserError(f"{network.name} has no edges.")
    if (params.edge_from or SOURCE, params.edge_to or TARGET) != (SOURCE, TARGET):
        raise UserError(
            f"{network.name} says where each edge starts and ends. Leave out --edge-from and "
            "--edge-to (prepare.edge_from and prepare.edge_to)."
        )
    values = _columns(list(network.nodes.values()), network.node_defaults, [ID])
    nodes = _table(network, "node", {ID: list(network.nodes)} | values)
    if known is None and not params.is_about_links:
        params = params.replace(label=_label(nodes, params, _described(network)))
    params = params.replace(id=nodes.find(params.id or ID, "id"))
    edges = _edge_table(network, params, values.get(str(params.id)))
    if params.id != ID:
        nodes = replace(nodes, cells=nodes.cells.drop_columns(ID))

    unused = drawing_attributes(nodes.names, params.labels) + ["label"] * is_display_name(nodes)
    named: list[Any] = [*params.keep, *params.columns]
    of_nodes = [params.id, params.split, *params.labels, *chain(*(params.shape or {}).values())]
    # Of new nodes, the model takes whichever columns it learnt from.
    nodes, left_out = _without(nodes, unused if known is None else [], named + of_nodes)
    named += [params.weight, *(params.edge_columns or {})]
    edges, of_edges = _without(edges, drawing_attributes(edges.names, []), named)
    params = find_roles(nodes, edges, params.replace(edge_from=SOURCE, edge_to=TARGET), known)
    graph = graph_from_tables(nodes, edges, params, known)

    warnings = [*network.warnings, *graph.warnings]
    if left_out := left_out + [f"edges.{name}" for name in of_edges]:
        warnings.append(f"Attributes left out, as they seem to be for drawing: {some(left_out)}")
    if labels := graph.label_columns:
        labels = replace(labels, among_words=values_among_words(values.get(params.labels[0])))
    return replace(
        graph,
        # Edges that always run from the lower node are taken to have no direction.
        edges=graph.edges if network.directed else np.sort(graph.edges, axis=1),
        label_columns=labels,
        notes=[*graph.notes, f"Edges are {'directed' if network.directed else 'undirected'}"],
        warnings=warnings,
    )


def _columns(
    rows: Sequence[Attributes], defaults: Attributes, taken: list[str]
) -> dict[str, list[Any]]:
    return {
        f"{name}_attribute" if name in taken else name: [
            row.get(name, defaults.get(name)) for row in rows
        ]
        for name in dict.fromkeys(chain(*rows, defaults))
    }


def _table(network: Network, kind: str, columns: dict[str, list[Any]]) -> Table:
    arrays = {name: to_arrow(values) for name, values in columns.items()}
    arrays = {n: a.cast(pa.string()) if a.type == pa.null() else a for n, a in arrays.items()}
    return Table(f"the {kind} table of {network.name}", pa.table(arrays), decimal=network.decimal)


def _edge_table(network: Network, params: PrepareParams, ids: list[Any] | None) -> Table:
    """`ids` are the values of the attribute that is to name the nodes, if one is."""
    names = dict(zip(network.nodes, ids, strict=True)) if ids else {}
    starts, ends = ([names.get(edge[i], edge[i]) for edge in network.edges] for i in (0, 1))
    values = _columns([edge[2] for edge in network.edges], network.edge_defaults, [SOURCE, TARGET])
    edges = _table(network, "edge", {SOURCE: starts, TARGET: ends} | values)
    weights = [edges.get(params.weight)] if isinstance(params.weight, str) else named_weights(edges)
    cells = edges.cells
    for name in filter(None, weights):  # Gephi and NetworkX leave out a weight of 1
        if cells[name].null_count and has_text(cells[name]):
            filled = cells[name].fill_null(pa.scalar(1).cast(cells[name].type))
            cells = cells.set_column(edges.names.index(name), name, filled)
    return replace(edges, cells=cells)


def _described(network: Network) -> str:
    return f"{network.name} ({len(network.nodes):,} nodes and {len(network.edges):,} edges)"


def _label(nodes: Table, params: PrepareParams, where: str) -> str | list[str] | None:
    """The attribute to predict. One named `label` is usually no more than a node's name."""
    is_name = is_display_name(nodes)
    names = [name for name in nodes.names if name != ID and not (is_name and fold(name) == "label")]
    drawn = drawing_attributes(names, [])
    names = [name for name in names if not (name in drawn and "." in name)]
    remedy = (
        f"Name the attribute to predict with --label, prepare.label or label=: {some(names, 20)}."
        if names
        else "Its nodes have no attribute to predict. Add one, and name it with --label."
    )
    if is_name:
        example = as_text(nodes.cells[nodes.get("label")]).drop_null()[0].as_py()
        remedy = f"Its 'label' is a name for each node, such as {example[:60]!r}. {remedy}"
    if not params.labels:
        found = [name for name in names if fold(name) in LABEL_NAMES and name not in drawn]
        if len(found) != 1:
            raise UserError(
                f"{where} does not say what to predict. {remedy} For links, give --task links "
                'or task="links".'
            )
        return found[0]
    for name in params.labels:
        if is_name and fold(name) == "label" and params.task is None:
            raise UserError(f"{where}: 'label' holds no classes, unless --task says so. {remedy}")
        if not nodes.get(name) and "," not in name:  # --label news,sport names two
            raise UserError(f"{where} has no node attribute {name!r}. {remedy}")
    return params.label


def _without(table: Table, names: list[str], named: list[Any]) -> tuple[Table, list[str]]:
    """The table less those of the columns that are not `named`, and which they were."""
    asked = {table.get(name) for name in named if isinstance(name, str)}
    dropped = [name for name in filter(None, map(table.get, names)) if name not in asked]
    return replace(table, cells=table.cells.drop_columns(dropped)), dropped
