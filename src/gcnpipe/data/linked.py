"""Several tables as one graph: each node table is a set of nodes, and each link a relation.

The set that is predicted for, the *subjects*, is set 0. Its IDs and columns keep their names. Those
of other sets carry their table's, as in the ID `merchants:17` and the column `merchants.town`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec
import numpy as np
import pyarrow as pa

from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array, load_if_any, save_arrays

MOST_SETS = 127  # of nodes, and so many relations


class EdgeType(msgspec.Struct, frozen=True):
    """A relation. Its edges run from nodes of one set to nodes of another, or of the same."""

    name: str
    source: int
    target: int


class Schema(msgspec.Struct, frozen=True):
    node_sets: list[str]
    relations: list[EdgeType]


# Many small graphs are two tables: the graphs, which are the subjects, and all their nodes.
MEMBERSHIP = "member of"  # no table can have this name
WHOLE_GRAPHS = Schema(["graphs", "nodes"], [EdgeType("edges", 1, 1), EdgeType(MEMBERSHIP, 1, 0)])


@dataclass(frozen=True)
class Linked:
    """What a `Graph` of several tables holds in place of `columns` and `edge_columns`."""

    schema: Schema
    node_sets: Array  # [N] int8, each node's set. In a graph as it is read, the subjects come first
    edge_sets: Array  # [E] int8, each edge's relation
    node_columns: list[pa.Table | None]  # for each set, with a row for each of its nodes, in order
    edge_columns: list[pa.Table | None]  # for each relation, with a row for each of its edges
    restated: tuple[int, ...] = ()  # in an update, the relations whose key columns came with it

    def part(self, nodes: Array, edges: Array) -> Self:
        """Both are ascending."""
        node_columns = _rows_of(self.node_columns, self.node_sets, nodes)
        edge_columns = _rows_of(self.edge_columns, self.edge_sets, edges)
        sets = self.node_sets[nodes], self.edge_sets[edges]
        return type(self)(self.schema, *sets, node_columns, edge_columns)


def _rows_of(tables: list[pa.Table | None], sets: Array, rows: Array) -> list[pa.Table | None]:
    kept = np.zeros(len(sets), bool)
    kept[rows] = True
    return [table and table.filter(kept[sets == number]) for number, table in enumerate(tables)]


@dataclass(frozen=True)
class NodeSets:
    """The sets and relations of several tables, without their columns."""

    schema: Schema
    of_nodes: Array  # [N] int8
    edge_counts: list[int]  # of each relation

    @classmethod
    def of(cls, linked: Linked) -> Self:
        counts = np.bincount(linked.edge_sets, minlength=len(linked.schema.relations))
        return cls(linked.schema, linked.node_sets, counts.tolist())

    def save(self, folder: Path) -> None:
        write_json(folder / "schema.json", msgspec.to_builtins([self.schema, self.edge_counts]))
        save_arrays(folder / "node_sets.npz", sets=self.of_nodes)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None for a graph with one table of nodes."""
        if not (stored := load_if_any(folder / "node_sets.npz")):
            return None
        schema, counts = msgspec.convert(
            read_json(folder / "schema.json"), tuple[Schema, list[int]]
        )
        return cls(schema, stored["sets"], counts)


def sets_of(sets: NodeSets | None, size: int) -> Array:
    """The set of each of the first so many nodes."""
    return sets.of_nodes[:size] if sets else np.zeros(size, np.int8)


def subjects(sets: NodeSets | None, size: int) -> Array:
    """The nodes that are predicted for."""
    return np.arange(size) if sets is None else np.flatnonzero(sets.of_nodes == 0)
