"""A day's files for a trained graph with one table of nodes: edges alone, or newly known labels."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.params import PrepareParams, fold
from gcnpipe.inputs.formats.any_table import read_table
from gcnpipe.inputs.from_tables import graph_from_tables
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.infer.ends import (
    choose_ends,
    end_candidates,
    find_weight,
    fit_edges,
    stated_ends,
    usual_ends,
)
from gcnpipe.inputs.infer.header import Hints, Row, has_any
from gcnpipe.inputs.table import ROW_INDEX, Table


def read_for(
    path: Path, role: str, params: PrepareParams, known: pa.Array, ends: Sequence[str] = ()
) -> Table:
    """A table of edges, pairs or labels, whose rows start with known IDs."""
    names = [params.edge_from, params.edge_to, params.id, *params.labels, *ends]

    def holds_a_node(row: Row) -> bool:
        return bool((IdIndex(known).find(pa.array(row[:2])) != ABSENT).any())

    def is_header(row: Row) -> bool:
        return has_any(row, names) or bool(usual_ends(row))

    # Training had no file of labels or pairs. Each is read like the table that held them.
    like = {"labels": next(iter(params.tables), "nodes"), "pairs": params.relation or "edges"}
    encoding = params.encodings.get(role) or params.encodings.get(like.get(role, role))
    return read_table(path, Hints(role, is_header, holds_a_node, encoding=encoding))


def graph_of_edges(edges: Table | None, params: PrepareParams, known: pa.Array) -> Graph:
    """An update that brings no row of a node."""
    if edges is not None and len(edges.cells):
        ends = stated_ends(edges, params, new=True) or usual_ends(edges.names)
        ends = ends or choose_ends(
            edges, fit_edges(edges, end_candidates(edges, params), IdIndex(known))
        )
        weight = find_weight(edges, params, ends)
        params = params.replace(edge_from=ends[0], edge_to=ends[1], weight=weight)
    nobody = Table("the new nodes", pa.table({params.id or "id": known[:0]}))
    return graph_from_tables(nobody, edges, params.replace(id=nobody.names[0]), known)


def pair_columns(table: Table, trained: Sequence[str]) -> tuple[Column, Column]:
    """The ends of some pairs: the columns that are named as in training, or else the first two.

    Product will do for Product ID.
    """
    names = [name for name in table.names if name != ROW_INDEX]
    ends = list(filter(None, map(table.get, trained)))
    ends = ends if len(ends) == 2 else usual_ends(names) or names
    if (len(ends) > 2 and table.has_header) or len(ends) < 2:
        raise UserError(
            f"{table.name} has the columns {some(names)}. Call the two that hold the IDs "
            "source and target."
        )
    first, second = ends[:2]
    if len(trained) == 2 and _alike((second, first), trained) > _alike((first, second), trained):
        first, second = second, first
    return table.cells[first], table.cells[second]


def _alike(names: Sequence[str], others: Sequence[str]) -> int:
    """How many names are a part of their counterpart, or hold it."""
    pairs = zip(map(fold, names), map(fold, others), strict=True)
    return sum((name in other) + (other in name) for name, other in pairs)


def label_columns(
    table: Table, params: PrepareParams, ids: pa.Array
) -> tuple[pa.Array, Array, LabelColumns]:
    """Each row's ID, node among `ids` and label. Two columns need not be named as in training."""
    names = [table.get(name) or table.get(name.rpartition(".")[2]) for name in params.labels]
    labels = list(filter(None, names)) if names and all(names) else table.names[1:]
    others = [name for name in table.names if name not in labels]
    if len(labels) != max(len(names), 1) or not others:
        raise UserError(
            f"{table.name} needs a column of IDs and {params.labels or 'one of labels'}, "
            f"and has {table.names}."
        )
    key = table.get(params.id) or min(others, key=lambda n: _absent(table, n, ids).sum())
    nodes = IdIndex(ids).find(table.cells[key], table.where(key))
    return (
        as_text(table.cells[key]).fill_null(""),
        nodes,
        LabelColumns(table.cells.select(labels), table.name, table.decimal, are_new=True),
    )


def refuse_respelt(new: pa.Array, known: pa.Array) -> None:
    """D17 beside a known d17 is a slip, as is 17 beside 0017, unless known IDs differ only so."""
    if not len(new):
        return
    plain = _plainly(known)
    twins = pc.is_in(plain, _plainly(new).cast(known.type))
    if twins.true_count and len(plain.unique()) == len(known):
        raise UserError(
            f"A new ID differs from the known {known.filter(twins)[0].as_py()!r} only in upper "
            "and lower case, or in leading zeros. Spell IDs as in training."
        )


def _plainly(ids: pa.Array) -> pa.Array:
    lower = pc.utf8_lower(ids)
    return pc.if_else(pc.ascii_is_decimal(lower), pc.ascii_ltrim(lower, "0"), lower)


def _absent(table: Table, name: str, ids: pa.Array) -> Array:
    return IdIndex(ids).find(table.cells[name]) == ABSENT
