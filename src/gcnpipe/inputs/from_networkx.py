"""A graph from any of NetworkX's four graph classes."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import pyarrow as pa
lazy import networkx as nx

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.inputs.from_attributes import Attributes, Network, flatten, graph_from_network
from gcnpipe.inputs.id_index import ABSENT, IdIndex, as_ids
from gcnpipe.inputs.python_values import parse_options, to_arrow

_NAME = "the NetworkX graph"


def graph_from_networkx(graph: Any, known: Any, options: dict[str, Any]) -> Graph:
    if not isinstance(graph, nx.Graph):
        raise UserError(f"Graph.from_networkx takes a NetworkX graph, not {type(graph).__name__}.")
    ids, warnings = _ids(list(graph))
    network = Network(
        _NAME,
        {ids[node]: _plain(values) for node, values in graph.nodes(data=True)},
        [(ids[u], ids[v], _plain(values)) for u, v, values in graph.edges(data=True)],
        graph.is_directed(),
        _plain(graph.graph.get("node_default", {})),  # as read_graphml and read_gexf leave them
        _plain(graph.graph.get("edge_default", {})),
        warnings=warnings,
    )
    if known is not None:
        known = as_ids(to_arrow(known), "known")
        network = _new_part(network, known, options.get("id"))
    return graph_from_network(network, parse_options(options), known)


def _ids(nodes: list[Any]) -> tuple[dict[Any, Any], list[str]]:
    """Each node's ID. Integers, floats and text keep their type, if all nodes share it."""
    if any(all(isinstance(node, kind) for node in nodes) for kind in (Integral, float, str)):
        return {node: node for node in nodes}, []
    by_text: dict[str, Any] = {}
    for node in nodes:
        if (other := by_text.setdefault(str(node), node)) is not node:
            raise UserError(
                f"The nodes {other!r} and {node!r} would have the same ID. "
                "Rename one with networkx.relabel_nodes."
            )
    warning = "IDs come back as str(node), as the nodes are not all integers or all text"
    return {node: text for text, node in by_text.items()}, [warning]


def _plain(attributes: Any) -> Attributes:
    return {name: _plain_value(value) for name, value in flatten(attributes)}


def _plain_value(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if getattr(value, "ndim", 0) or hasattr(value, "detach"):  # an array or a tensor
        return value.tolist()
    return value


def _new_part(network: Network, known: pa.Array, id: str | None) -> Network:
    """The nodes that are not known, and their edges."""
    if id not in (None, "id"):
        raise UserError("Graph.from_networkx: with known=, the nodes themselves must be the IDs.")
    numbers = IdIndex(known).find(as_ids(to_arrow(list(network.nodes)), _NAME))
    rows = zip(network.nodes.items(), numbers, strict=True)
    nodes = dict(row for row, number in rows if number == ABSENT)
    if not nodes:
        raise UserError("Graph.from_networkx: every node is known already. Add the new ones.")
    edges = [edge for edge in network.edges if edge[0] in nodes or edge[1] in nodes]
    # The new edges get every column, as they may all have left out a weight of 1.
    blank = dict.fromkeys(name for edge in network.edges for name in edge[2])
    return replace(network, nodes=nodes, edges=edges, edge_defaults=blank | network.edge_defaults)
