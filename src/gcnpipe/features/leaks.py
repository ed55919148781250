"""Catch a column that gives the label away. A model would read it and learn nothing."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.features.columns.column import Column, Columns, filled
from gcnpipe.features.columns.lists import Tags, list_lengths, to_lists, vector_width
from gcnpipe.features.columns.numbers import to_numbers
from gcnpipe.features.columns.words import respell
from gcnpipe.tasks.target import Cells, Leak, Target

SAMPLE = 50_000  # labelled nodes to look at
FEWEST_UNLABELLED = 20  # nodes, whose blanks are then no accident
CHECKED_ITEMS = 200  # of a list column


def find_leaks(
    graph: Graph, columns: Columns, kinds: Mapping[str, str], target: Target, examples: Examples
) -> dict[str, Leak]:
    """The columns among `kinds` that give away the targets of these examples."""
    sample = examples.sample(SAMPLE, np.random.default_rng(0))
    found: dict[str, Leak] = {}
    nearest_rows = cache(lambda table: _linked_rows(graph, table)[sample.nodes])
    for name, kind in kinds.items():
        if (
            kind in ("ignore", "time")
            or (graph.is_many and columns.all[name].table)
            or not len(sample)
        ):
            continue
        column = columns.all[name]
        if column.table:  # each example is given the cell of one of its neighbours there
            rows = nearest_rows(column.table)
            column = replace(
                column, cells=column.cells.take(pa.array(rows, mask=rows < 0)), ids=None
            )
        else:
            column = column.take(sample.nodes)
        if kind == "list":  # one item may give the label away, but the others are worth a question
            if any(target.leak(cells, sample.targets) for cells in _item_cells(column)):
                found[name] = "filled in later"
        elif leak := target.leak(_cells(column, kind), sample.targets):
            found[name] = leak
    return found


def _linked_rows(graph: Graph, table: int) -> Array:
    """[N] for each node, the row in this set's table of one of its neighbours, or -1."""
    members = graph.sets == table
    places, rows = np.cumsum(members) - 1, np.full(len(graph), -1)
    for side in 0, 1:
        pairs = graph.edges[members[graph.edges[:, side]]]
        rows[pairs[:, 1 - side]] = places[pairs[:, side]]
    return rows


def only_for_labelled(graph: Graph, columns: list[Column], examples: Examples) -> list[str]:
    """Those that most labelled nodes have, and none of the nodes that are left to predict."""
    listed = np.flatnonzero(graph.sets[: len(graph) - graph.edge_only] == 0)
    waiting = np.setdiff1d(listed, examples.nodes, assume_unique=True)
    if len(waiting) < FEWEST_UNLABELLED:
        return []
    return [
        column.name
        for column in columns
        if not column.table
        and column.cells.null_count >= len(waiting)
        and not (has := filled(column.cells))[waiting].any()
        and has[examples.nodes].mean() > 0.5
    ]


def find_edge_leaks(
    graph: Graph, flags: Iterable[tuple[Column, Array]], target: Target, examples: Examples
) -> list[str]:
    """Edge columns, given as 0/1 features [E, d], that mark the edges of one class's nodes."""
    sample, found = examples.sample(SAMPLE, np.random.default_rng(0)), []
    for column, block in flags:
        edges = graph.edges if column.rows is None else graph.edges[column.rows]
        for flag, side in product(block.T, (0, 1, slice(None))):
            has = np.isin(sample.nodes, edges[flag == 1][:, side])
            if target.leak(Cells(has.astype(np.int32), np.zeros_like(has), None), sample.targets):
                found.append(column.name)
                break
    return found


def _item_cells(column: Column) -> Iterator[Cells]:
    """Whether each list holds anything, and then whether it holds each of the commonest items."""
    blank = list_lengths(to_lists(column)) == 0
    yield Cells(blank.astype(np.int32), blank, None)
    if not vector_width(column):
        holds = sp.csc_array(Tags.fit(column).transform(column))  # [n, items]
        for item in np.argsort(-np.diff(holds.indptr), kind="stable")[:CHECKED_ITEMS]:
            has = holds[:, [item]].toarray().ravel() > 0
            yield Cells(has.astype(np.int32), np.zeros_like(has), None)


def _cells(column: Column, kind: str) -> Cells:
    numeric = kind == "number" and not pa.types.is_nested(column.cells.type)
    cells = column.cells if numeric else respell(column.text)
    return Cells(
        codes=cells.dictionary_encode(null_encoding="encode").indices.to_numpy(),
        blank=cells.is_null(nan_is_null=True).to_numpy(zero_copy_only=False),
        numbers=to_numbers(column) if numeric else None,
    )
