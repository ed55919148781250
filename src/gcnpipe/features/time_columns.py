"""Guess which columns say when a row came to be, and whether the data calls for a split by time."""

import re
from dataclasses import replace

import numpy as np

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.schema import fold
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.times import holds_dates
from gcnpipe.features.timeline import Timeline, time_columns
from gcnpipe.tasks.formulas import roc_auc

# A node table's other dates, such as a birthday or a last login, do not say when its row was made.
_ARRIVAL = re.compile(r"creat|open|join|regist|signup|signed|since|publish|^(date|time|timestamp)$")
FEWEST_UNLABELLED = 5
CLEARLY_LATER = 0.9  # the chance that an unlabelled node is later than a labelled one


def with_times(graph: Graph, examples: Examples) -> Graph:
    """The graph with a time column named for each table that has one, if time is to matter.

    It is if the user named such a column, or if the unlabelled nodes are the later ones.
    """
    if not any(time_columns(graph)):
        _require_named(graph)
        return _if_unlabelled_are_later(graph, examples)
    return _with_other_tables(graph)


def _require_named(graph: Graph) -> None:
    names = [*Columns(graph).all, *Columns(graph, of_edges=True).all]
    for name in (name for name, kind in graph.params.columns.items() if kind == "time"):
        raise UserError(f"--time {name}: no such column is free for it. {suggest(name, names)}")


def _if_unlabelled_are_later(graph: Graph, examples: Examples) -> Graph:
    unlabelled = graph.sets == 0
    unlabelled[examples.nodes] = unlabelled[len(graph) - graph.edge_only :] = False
    if graph.parts is not None or np.count_nonzero(unlabelled) < FEWEST_UNLABELLED:
        return graph
    nodes = np.r_[np.flatnonzero(unlabelled), examples.nodes]
    own = [column for column in _free(graph, of_edges=False) if not column.table]
    own.sort(key=lambda column: not _ARRIVAL.search(fold(column.name)))
    for column, of_edges in [(c, False) for c in own] + [(c, True) for c in _free(graph, True)]:
        timed = _naming(graph, [column], of_edges)
        times = Timeline.of(timed).nodes.values[nodes]
        dated = ~np.isnan(times)
        wanted = unlabelled[nodes[dated]]
        if (
            dated.mean() > 0.9
            and np.ptp(wanted * 1)
            and roc_auc(wanted, times[dated]) >= CLEARLY_LATER
        ):
            note = (
                f"The unlabelled nodes are the later ones by {column.name!r}, so the split is by "
                f"time. For a random one, say --column {column.name}=date"
            )
            return _with_other_tables(replace(timed, notes=[*graph.notes, note]))
    return graph


def _with_other_tables(graph: Graph) -> Graph:
    named = time_columns(graph)
    given = {_bare(column, graph) for columns in named for column in columns}
    for of_edges, taken in enumerate(named):
        free = _free(graph, bool(of_edges), given)
        for table in sorted({c.table for c in free} - {c.table for c in taken}):
            dated = [column for column in free if column.table == table]
            likely = [column for column in dated if _bare(column, graph) in given]
            likely = likely or [c for c in dated if _ARRIVAL.search(_bare(c, graph))]
            if len(likely := likely or (dated if of_edges else [])) > 1:
                raise UserError(
                    f"The columns {some([repr(c.name) for c in likely])} all hold times. Add "
                    "--time for the one that says when a row was made."
                )
            graph = _naming(graph, likely, bool(of_edges))
    return graph


def _free(
    graph: Graph, of_edges: bool, names: frozenset[str] | set[str] = frozenset()
) -> list[Column]:
    """The columns with no kind yet that hold dates, or have one of these names."""
    params, columns = graph.params, Columns(graph, graph.params.date_order, of_edges)
    listed = [*(params.edge_columns or {}), *params.columns] if of_edges else [*params.columns]
    if of_edges:  # prepare.columns speaks of an edge column only if the nodes have none so named
        listed = [n for n in listed if n not in params.columns or not Columns(graph).get(n)]
    taken = {column.name for column in map(columns.get, listed) if column}
    return [
        column
        for name, column in columns.all.items()
        if name not in taken and (_bare(column, graph) in names or holds_dates(column))
    ]


def _naming(graph: Graph, columns: list[Column], of_edges: bool) -> Graph:
    key = "edge_columns" if of_edges else "columns"
    kinds = (getattr(graph.params, key) or {}) | {column.name: "time" for column in columns}
    return replace(graph, params=graph.params.replace(**{key: kinds})) if columns else graph


def _bare(column: Column, graph: Graph) -> str:
    """Its name without its table's."""
    return fold(column.name.rpartition(".")[2] if graph.linked else column.name)
