"""One column of the node table, and what every encoder does with one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn
from unicodedata import normalize

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text, whole
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.params import fold
from gcnpipe.inputs.numerals import NO_VALUE


@dataclass(frozen=True)
class Column:
    name: str
    cells: pa.Array
    ids: pa.Array | None  # each cell's node, for messages
    day_first: bool | None = None  # how the user says that 01/02/2024 is to be read
    rows: Array | None = None  # among several tables: the nodes or edges that have this column
    table: int = 0  # and their set

    @cached_property
    def text(self) -> pa.Array:
        """The cells as trimmed text, null where blank."""
        try:
            text = pc.utf8_trim_whitespace(as_text(self.cells))
        except pa.ArrowNotImplementedError, pa.ArrowInvalid:
            self.refuse(f"holds {self.cells.type} values, which are not text.")
        if pc.all(pc.string_is_ascii(text)).as_py() is False:
            # One é however it was typed. Arrow's own normaliser would split it into two characters.
            distinct = text.dictionary_encode()
            composed = [normalize("NFKC", cell) for cell in distinct.dictionary.to_pylist()]
            text = pa.array(composed).take(distinct.indices)
        return pc.if_else(pc.equal(text, ""), None, text)

    @cached_property
    def values(self) -> pa.Array:
        """The same, with marks such as N/A null too."""
        return pc.if_else(pc.match_substring_regex(self.text, NO_VALUE), None, self.text)

    def take(self, rows: Array) -> Column:
        if len(rows) == len(self.cells):
            return self
        return replace(self, cells=self.cells.take(rows), ids=self.ids and self.ids.take(rows))

    def sample(self, most: int) -> Column:
        """Evenly spaced rows."""
        return self.take(np.arange(0, len(self.cells), 1 + len(self.cells) // most))

    def placed(self, block: Matrix, size: int) -> Matrix:
        """Its encoded cells in their rows among `size`. Other tables' rows are zero."""
        if self.rows is None:
            return block
        entries = sp.coo_array(block)
        return sp.coo_array(
            (entries.data, (self.rows[entries.row], entries.col)), (size, block.shape[1])
        )

    def refuse(self, problem: str) -> NoReturn:
        raise UserError(
            f"Column {self.name!r} {problem} Mend the file, or give the column another kind "
            "with --column (prepare.columns); --ignore leaves it out."
        )

    def refuse_cell(self, wrong: Array, problem: str) -> None:
        """Refuse the first cell that the mask `wrong` marks, if it marks any."""
        if wrong.any():
            row = int(wrong.argmax())
            cell = str(self.cells[row].as_py())[:60]
            node = f" for node {self.ids[row].as_py()!r}" if self.ids else ""
            self.refuse(f"holds {cell!r}{node}, {problem}")


class Columns:
    """A graph's feature columns, found by name whatever its case and spacing."""

    def __init__(self, graph: Graph, date_order: str | None = None, of_edges: bool = False) -> None:
        day_first = None if date_order is None else date_order == "day_first"
        self.all: dict[str, Column] = {}
        for number, table, rows in _tables(graph, of_edges):
            # A message names an edge by the node that it starts from.
            ids = (
                _starts(graph) if of_edges else graph.ids if rows is None else graph.ids.take(rows)
            )
            for name in table.column_names:
                self.all[name] = Column(name, _plain(table[name]), ids, day_first, rows, number)
        self._listed = np.arange(len(graph) - graph.edge_only) if graph.edge_only else None
        self._folded = {fold(name): column for name, column in self.all.items()}
        if graph.linked:  # a name will do without its table's, if no other column has it
            bare = [fold(name.partition(".")[2]) for name in self.all]
            named = zip(bare, self.all.values(), strict=True)
            self._folded = {n: c for n, c in named if bare.count(n) == 1} | self._folded

    def get(self, name: str) -> Column | None:
        return self.all.get(name) or self._folded.get(fold(name))

    def as_listed(self, name: str) -> Column:
        """A column of the nodes, without the blanks of those that appear only in the edges."""
        return self.all[name] if self._listed is None else self.all[name].take(self._listed)


class Encoder(msgspec.Struct, frozen=True, tag_field="kind", tag=str.lower):
    """What was learnt from one column. Its fields are plain data, saved as JSON."""

    def transform(self, column: Column) -> Matrix:
        raise NotImplementedError

    def names(self, column: str) -> list[str]:
        """What to call each of its features."""
        raise NotImplementedError


def filled(cells: pa.Array) -> Array:
    return cells.is_valid().to_numpy(zero_copy_only=False)


def _tables(graph: Graph, of_edges: bool) -> Iterator[tuple[int, pa.Table, Array | None]]:
    """Each table's set, its columns and, among several tables, the graph's rows that it fills."""
    if (linked := graph.linked) is None:
        if (table := graph.edge_columns if of_edges else graph.columns) is not None:
            yield 0, table, None
        return
    sets = linked.edge_sets if of_edges else linked.node_sets
    for number, table in enumerate(linked.edge_columns if of_edges else linked.node_columns):
        if table is not None:
            yield number, table, np.flatnonzero(sets == number).astype(np.int32)


def _starts(graph: Graph) -> pa.Array | None:
    """Of an edge from a known node, only the other end's ID is at hand."""
    if graph.linked or graph.row_nodes is not None or not len(graph):
        return None
    ends = graph.edges - graph.known
    starts = np.where(ends[:, 0] < 0, ends[:, 1], ends[:, 0])
    return pa.DictionaryArray.from_arrays(np.maximum(starts, 0), graph.ids)


def _plain(chunked: pa.ChunkedArray) -> pa.Array:
    """One array, of a type that Arrow's functions take."""
    cells = chunked.chunk(0) if chunked.num_chunks == 1 else whole(chunked)
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    if isinstance(cells, pa.ExtensionArray):
        cells = cells.storage
    return cells.cast(pa.float32()) if pa.types.is_float16(cells.type) else cells
