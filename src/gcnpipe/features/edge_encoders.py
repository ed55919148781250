"""Turn the edge table's other columns into numbers, and one of them into types of edge."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import dense
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.dates import Date
from gcnpipe.features.columns.kinds import FITS, Guess, infer
from gcnpipe.features.columns.numbers import Number
from gcnpipe.features.columns.timestamps import read_times
from gcnpipe.features.columns.words import Category, commonest

MOST_COLUMNS = 32
MOST_VALUES = 8  # of a category, the commonest; and so many types at most
SAMPLE = 200_000  # rows that an encoder learns from
TYPE_NAME = re.compile(r"(?i)(type|kind|relation(ship)?)$")


class EdgeEncoders(msgspec.Struct, frozen=True):
    columns: dict[str, Number | Category | Date] = {}
    type_column: str | None = None
    types: Category = Category([])
    times: list[str] = []  # the columns that say when an edge was made
    day_first: bool | None = None  # how those write 01/02/2024
    node_times: list[str] = []  # columns of nodes, which date their edges that have no time

    @classmethod
    def fit(cls, table: Columns, kinds: Mapping[str, str]) -> Self:
        columns: dict[str, Any] = {}
        type_column, types = None, Category([])
        for name, kind in kinds.items():
            column = table.all[name].sample(SAMPLE)
            if kind == "type" and type_column is None and column.rows is None:
                type_column, types = name, Category(commonest(column.text, MOST_VALUES))
            elif kind in ("type", "category"):
                columns[name] = Category(commonest(column.text, MOST_VALUES))
            elif kind not in ("ignore", "time", "split"):
                columns[name] = FITS[kind](column)
        times = [name for name, kind in kinds.items() if kind == "time"]
        return cls(
            columns, type_column, types, times, table.all[times[0]].day_first if times else None
        )

    @classmethod
    def for_links(
        cls, table: Columns, kinds: Mapping[str, str], relation: str | None, node_times: list[str]
    ) -> Self:
        """The times alone and, for a relation such as kind=bought, a column that marks it."""
        timed = cls.fit(table, {name: kind for name, kind in kinds.items() if kind == "time"})
        name, _, value = (relation or "").partition("=")
        columns = {name: Category([value])} if value else {}
        return msgspec.structs.replace(timed, columns=columns, node_times=node_times)

    @property
    def used(self) -> list[str]:
        return [*self.columns, *self.times, *filter(None, [self.type_column])]

    def transform(self, graph: Graph, table: Columns) -> EdgeList:
        """Where new edges lack a column, they get its typical value, and no type."""
        names = [n for name, each in self.columns.items() for n in _names(each, name)]
        columns = np.zeros((len(graph.edges), len(names)), np.float32) if names else None
        start = 0
        for name, encoder in self.columns.items():
            width = len(_names(encoder, name))
            if columns is not None and (column := table.get(name)):
                rows = slice(None) if column.rows is None else column.rows
                columns[rows, start : start + width] = self.block(name, column)
            start += width
        return EdgeList(
            graph.edges,
            graph.weights,
            columns,
            tuple(names),
            *self._types(graph, table),
            times=self._times(graph, table) if self.times else None,
        )

    def _times(self, graph: Graph, table: Columns) -> Array:
        """[E] An order's edges to its user and its item are made when the order is."""
        columns = [replace(c, day_first=self.day_first) for c in map(table.get, self.times) if c]
        times = read_times(columns, len(graph.edges)).values
        if not self.node_times:
            return times
        dated = filter(None, map(Columns(graph, graph.params.date_order).get, self.node_times))
        of_nodes = np.full(graph.known + len(graph), np.nan)
        of_nodes[graph.nodes] = read_times(list(dated), len(graph)).values
        return np.where(np.isnan(times), np.fmax(*of_nodes[graph.edges].T), times)

    def _types(self, graph: Graph, table: Columns) -> tuple[Array | None, tuple[str, ...]]:
        if linked := graph.linked:
            return linked.edge_sets, tuple(relation.name for relation in linked.schema.relations)
        if not self.type_column:
            return None, ()
        types = np.full(len(graph.edges), -1, np.int8)
        if column := table.get(self.type_column):
            rows, found = self.types.transform(column).nonzero()
            types[rows] = found
        return types, tuple(self.types.values)

    def block(self, name: str, column: Column) -> Array:
        """A column's features, a row for each cell. Of a date, only how early or late it is."""
        encoder = self.columns[name]
        return dense(encoder.transform(column))[:, : len(_names(encoder, name))]

    def save(self, folder: Path) -> None:
        write_json(folder / "edge_encoders.json", msgspec.to_builtins(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / "edge_encoders.json"
        return msgspec.convert(read_json(path), cls) if path.exists() else cls()


def guess_edge_kinds(table: Columns, named: Mapping[str, str]) -> dict[str, Guess]:
    """A category with few values gives the types, the one that is named so before any other."""
    guesses = {n: Guess(named[n]) if n in named else _guess(c) for n, c in table.all.items()}
    few = [
        name
        for name, guess in guesses.items()
        if name not in named
        and table.all[name].rows is None  # among several tables, each is a type
        and may_be_type(table.all[name], guess.kind)
    ]
    if few and "type" not in named.values():
        guesses[max(few, key=lambda name: bool(TYPE_NAME.search(name)))] = Guess("type")
    used = [name for name, guess in guesses.items() if guess.kind != "ignore"]
    beyond = Guess("ignore", f"come after the first {MOST_COLUMNS}")
    return guesses | {name: beyond for name in used[MOST_COLUMNS:] if name not in named}


def may_be_type(column: Column, kind: str) -> bool:
    """Could it say what type of edge each is?"""
    fits = kind == "category" or (kind == "number" and bool(TYPE_NAME.search(column.name)))
    return fits and 1 < len(column.sample(SAMPLE).text.drop_null().unique()) <= MOST_VALUES


def may_be_flags(encoder: Number | Category | Date) -> bool:
    """Could its features be all 0 and 1?"""
    return isinstance(encoder, Category) or (
        isinstance(encoder, Number) and len(encoder.knots) <= 2
    )


def _guess(column: Column) -> Guess:
    guess = infer(column)
    return Guess("ignore", "hold text or lists") if guess.kind in ("text", "list") else guess


def _names(encoder: Number | Category | Date, column: str) -> list[str]:
    return encoder.names(column)[: 1 if isinstance(encoder, Date) else None]
