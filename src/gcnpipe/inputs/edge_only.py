"""Nodes that appear only in the edges."""

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrow import Column
from gcnpipe.inputs.id_index import (
    ABSENT,
    IdIndex,
    as_ids,
    in_id_order,
    names_no_node,
    plain_numbers,
)
from gcnpipe.inputs.table import Table

EDGE_ONLY_ADVICE = (
    "If the nodes without a row are simply unlabelled, give --edge-only-nodes "
    "(prepare.edge_only_nodes: add)."
)


def edge_only_ids(edges: Table, ends: list[str], ids: pa.Array) -> pa.Array:
    """The IDs that the edges name and `ids` lack, in an order that the rows' does not change."""
    named = [
        as_ids(_distinct(batch[end]), edges.where(end))
        for batch in edges.batches(ends)
        for end in ends
    ]
    named = [plain_numbers(texts.unique().drop_null()).cast(ids.type) for texts in named]
    found = pa.concat_arrays([ids[:0], *named]).unique()
    found = found.filter(IdIndex(ids).find(found) == ABSENT)
    return in_id_order(found.filter(pc.invert(names_no_node(found))))


def _distinct(column: Column) -> Column:
    """Integers are far quicker to tell apart before they are text."""
    return column.unique() if pa.types.is_integer(column.type) else column
