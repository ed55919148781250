"""When each node and edge arrived, and the graph as it stood at some moment."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.times import Times
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.timestamps import agreed_calendar, read_times

MOST_HOPS = 10  # hops over which a node with no time takes one from the others


class Cut(NamedTuple):
    """A graph in two. Nodes are numbered anew, so that the earlier ones come first."""

    earlier: Graph
    later: Graph  # as the new nodes and edges that join it
    numbers: Array  # [N] each row's new number
    times: Times  # by the new numbers

    def renumbered(self, examples: Examples) -> Examples:
        nodes = self.numbers[examples.nodes]
        return Examples(nodes, examples.targets)[nodes.argsort()]


@dataclass(frozen=True)
class Timeline:
    nodes: Times
    edges: Array  # [E] -inf for an edge of a table that has no times

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """A node with no time of its own arrives with its first edge."""
        of_nodes, of_edges = time_columns(graph)
        if not (of_nodes or of_edges):
            raise UserError(
                "The split is by time, but no column is of kind time. Name one with "
                "`gcnpipe init . --accept --time COLUMN`, or in prepare.columns."
            )
        own, made = read_times(of_nodes, len(graph)), read_times(of_edges, len(graph.edges))
        pairs = [(of_nodes, own), (of_edges, made)]
        calendar = agreed_calendar({c[0].name: times.calendar for c, times in pairs if c})

        edges = np.full(len(graph.edges), -np.inf)
        for column in of_edges:  # an edge whose time is blank may be a later one
            rows = slice(None) if column.rows is None else column.rows
            edges[rows] = np.nan_to_num(made.values[rows], nan=np.inf)
        return cls(Times(_arrivals(own.values, graph.edges, edges), calendar), edges)

    def cut(self, graph: Graph, test_from: str | float) -> Cut:
        """An edge is an earlier one only if both of its ends are."""
        moment = self.nodes.parsed(test_from, "split.test_from")
        is_early = self.nodes.values < moment
        if not is_early.any():
            first = self.nodes.written(np.nanmin(self.nodes.values))
            raise UserError(f"No node is earlier than split.test_from. The first is of {first}.")
        order = np.argsort(~is_early, kind="stable")
        numbers, size = np.argsort(order).astype(np.int32), int(is_early.sum())
        seen = (self.edges < moment) & is_early[graph.edges].all(1)
        earlier = graph.part(order[:size], np.flatnonzero(seen), numbers)
        later = graph.part(order[size:], np.flatnonzero(~seen), numbers, known=size)
        times = self.nodes._replace(values=self.nodes.values[order])
        return Cut(earlier, replace(later, edge_only=0), numbers, times)


def time_columns(graph: Graph) -> tuple[list[Column], list[Column]]:
    """Those of the nodes and those of the edges that the params give the kind time."""
    params = graph.params
    nodes, edges = Columns(graph, params.date_order), Columns(graph, params.date_order, True)
    named = [name for name, kind in params.columns.items() if kind == "time"]
    # prepare.columns has the last word on an edge column, if no node column has that name.
    given: list[tuple[str, str]] = [*(params.edge_columns or {}).items()]
    given += [(name, kind) for name, kind in params.columns.items() if not nodes.get(name)]
    kinds = {column.name: kind for name, kind in given if (column := edges.get(name))}
    of_edges = [edges.all[name] for name, kind in kinds.items() if kind == "time"]
    return list(filter(None, map(nodes.get, named))), of_edges


def _arrivals(own: Array, pairs: Array, made: Array) -> Array:
    """[N] each node's own time, or else the earliest at which an edge can have reached it."""
    timeless = np.isnan(own)
    if not timeless.any():
        return own
    rows = timeless[pairs].any(1)
    pairs, made, found = pairs[rows], made[rows], np.where(timeless, np.inf, own)
    dated = np.fmax(made, np.fmax(*own[pairs].T))  # -inf if neither the edge nor an end has a time
    for side in 0, 1:
        np.minimum.at(found, pairs[dated > -np.inf, side], dated[dated > -np.inf])
    found[~timeless], bare = own[~timeless], pairs[dated == -np.inf]
    for _ in range(MOST_HOPS):
        before = found.copy()
        np.minimum.at(found, bare.ravel(), before[bare[:, ::-1]].ravel())
        if (found == before).all():
            break
    return np.where(np.isinf(found), np.nan, found)
