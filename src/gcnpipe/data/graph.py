"""The one shape that every input format becomes."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.data.linked import WHOLE_GRAPHS, Linked
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.params import Content, PrepareParams


@dataclass(frozen=True)
class LabelColumns:
    """What is to be predicted, as the user wrote it. Only a task can say what the cells mean."""

    cells: pa.Table  # [N] rows
    source: str  # what messages call the table
    decimal: str | None = None  # the likely decimal mark, if the cells come from a text file
    among_words: pa.Array | None = None  # the values that were not text, if some others were
    are_new: bool = False  # a few for a trained model, among which not every class need occur

    @property
    def first(self) -> pa.ChunkedArray:
        return self.cells[0]

    def where(self, name: str | None = None) -> str:
        return f"{self.source}, column {name or self.cells.column_names[0]!r}"


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes numbered 0..N-1 in file order, their edges, and what is known about them."""

    ids: pa.Array  # [N] text, exactly as typed
    edges: Array  # [E, 2] int32 (from, to), as listed: duplicates and self loops included
    label_columns: LabelColumns | None = None
    weights: Array | None = None  # [E] float32
    edge_columns: pa.Table | None = None  # [E] the edge table's other columns, not yet encoded
    features: Matrix | None = None  # [N, F] features that came as a matrix
    feature_names: list[str] | None = None  # [F] where the input names the matrix's columns
    indexed: bool = False  # the matrix came as lists of indices, which do not tell its width
    columns: pa.Table | None = None  # [N] rows of features that came as columns, not yet encoded
    parts: Array | None = None  # [S, N] int8, the input's own S splits: PART_NAMES position, or -1
    # Columns that have a role by their name alone: masks, and the edges' weights.
    by_name: dict[Content, list[str]] = field(default_factory=dict)
    id_type: str = "string"  # Arrow's name for the type that the IDs came in
    params: PrepareParams = field(default_factory=PrepareParams)  # with what reading guessed
    linked: Linked | None = None  # if it came from several tables
    known: int = 0  # for new nodes: how many trained ones come before them in `edges`
    # [n] for an update that also changes known nodes: each row's node number. New nodes are
    # numbered from `known` on, in the order of their rows.
    row_nodes: Array | None = None
    edge_only: int = 0  # how many of the last nodes have no row, as only the edges name them
    dropped: dict[str, int] = field(default_factory=dict)  # counts of what reading left out
    notes: list[str] = field(default_factory=list)  # what reading chose, as lines to print
    warnings: list[str] = field(default_factory=list)  # what it left out or changed

    def __len__(self) -> int:
        return len(self.ids)

    def part(self, nodes: Array, edges: Array, numbers: Array, known: int = 0) -> Self:
        """These nodes and edge rows, without labels. `numbers` [N] renumbers the edges' ends."""
        return replace(
            self,
            ids=self.ids.take(nodes),
            edges=numbers[self.edges[edges]],
            label_columns=None,
            weights=None if self.weights is None else self.weights[edges],
            edge_columns=self.edge_columns and self.edge_columns.take(edges),
            features=None if self.features is None else self.features[nodes],
            columns=self.columns and self.columns.take(nodes),
            parts=None,
            linked=self.linked and self.linked.part(nodes, edges),
            known=known,
            edge_only=int(np.count_nonzero(nodes >= len(self) - self.edge_only)),
        )

    @property
    def is_many(self) -> bool:
        """Is it many small graphs, each of which is predicted for as a whole?"""
        return self.linked is not None and self.linked.schema == WHOLE_GRAPHS

    @property
    def sets(self) -> Array:
        """Each row's set of nodes."""
        return self.linked.node_sets if self.linked else np.zeros(len(self), np.int8)

    @property
    def nodes(self) -> Array:
        """Each row's node number."""
        return self.known + np.arange(len(self)) if self.row_nodes is None else self.row_nodes
