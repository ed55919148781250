"""Guess which columns say when a row came to be, and whether the data calls for a split by time."""

import re
from dataclasses import replace
from shlex import quote

import numpy as np

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.arrow import is_text
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import fold
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.dates import day_comes_first
from gcnpipe.features.columns.timestamps import holds_dates, to_times
from gcnpipe.features.timeline import Timeline, time_columns
from gcnpipe.tasks.formulas import roc_auc

# Names for when a row began, and for what befell it later.
_ARRIVAL = re.compile(r"creat|open|join|regist|signup|signed|since|publish|^(date|time|timestamp)$")
_LATER = re.compile(r"last|updat|modif|clos|expir|cancel|delet|until|due|^end|end(ed|date|at)?$")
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


def with_edge_times(graph: Graph, table: int | None) -> Graph:
    """For links, which are made one after another: the same, if their own table has a date."""
    if not any(time_columns(graph)):
        _require_named(graph)
        dated = [
            column for column in _candidates(graph, of_edges=True) if column.table == (table or 0)
        ]
        dated.sort(key=lambda column: not _ARRIVAL.search(_short_name(column, graph)))
        if not dated or _LATER.search(_short_name(dated[0], graph)):
            return graph
        name = dated[0].name
        note = f"The split is by {name!r}, the links' time. "
        note += f"For a random one, say --ignore {quote(name)}"
        graph = _with_time_kind(
            replace(graph, notes=[*graph.notes, note]), dated[:1], of_edges=True
        )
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
    own = [column for column in _candidates(graph, of_edges=False) if not column.table]
    own.sort(key=lambda column: not _ARRIVAL.search(fold(column.name)))
    on_edges = _candidates(graph, of_edges=True)
    for column, of_edges in [(c, False) for c in own] + [(c, True) for c in on_edges]:
        timed = _with_time_kind(graph, [column], of_edges)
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
                f"time. For a random one, say --column {quote(column.name)}=date"
            )
            return _with_other_tables(replace(timed, notes=[*graph.notes, note]))
    return graph


def _with_other_tables(graph: Graph) -> Graph:
    graph = _with_date_order(graph)
    named = time_columns(graph)
    given = {_short_name(column, graph) for columns in named for column in columns}
    values = Timeline.of(graph).nodes.values[graph.sets == 0]
    middle = np.median(values[~np.isnan(values)]) if np.isfinite(values).any() else -np.inf
    for of_edges, taken in enumerate(named):
        free = _candidates(graph, bool(of_edges), given)
        for table in sorted({c.table for c in free} - {c.table for c in taken}):
            dated = [column for column in free if column.table == table]
            likely = [column for column in dated if _short_name(column, graph) in given]
            likely = likely or [c for c in dated if _ARRIVAL.search(_short_name(c, graph))]
            # A birthday lies before all that the split parts, and so needs no cut.
            likely = likely or [c for c in dated if of_edges or _reaches(c, middle)]
            if len(likely) > 1 or (
                likely and not of_edges and _LATER.search(_short_name(likely[0], graph))
            ):
                first = likely[0].name
                raise UserError(
                    f"Does {some([repr(c.name) for c in likely], between=' or ')} say when a row "
                    f"was made? If so, add it as in --time {quote(first)}. If not, say what each "
                    f"is, as in --column {quote(first)}=date or --ignore {quote(first)}."
                )
            graph = _with_time_kind(graph, likely, bool(of_edges))
    return _with_date_order(graph)


def _reaches(column: Column, moment: float) -> bool:
    return bool((to_times(column).values >= moment).any())


def _with_date_order(graph: Graph) -> Graph:
    """A day's file may not show whether the day or the month comes first, so it is recorded."""
    written = [c for columns in time_columns(graph) for c in columns if is_text(c.cells)]
    shown = {day_comes_first(column, column.day_first) for column in written} - {None}
    if graph.params.date_order or len(shown) != 1:
        return graph
    order = "day_first" if shown.pop() else "month_first"
    return replace(graph, params=graph.params.replace(date_order=order))


def _candidates(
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
        if name not in taken and (_short_name(column, graph) in names or holds_dates(column))
    ]


def _with_time_kind(graph: Graph, columns: list[Column], of_edges: bool) -> Graph:
    key = "edge_columns" if of_edges else "columns"
    kinds = (getattr(graph.params, key) or {}) | {column.name: "time" for column in columns}
    return replace(graph, params=graph.params.replace(**{key: kinds})) if columns else graph


def _short_name(column: Column, graph: Graph) -> str:
    """Its name without its table's."""
    return fold(column.name.rpartition(".")[2] if graph.linked else column.name)
