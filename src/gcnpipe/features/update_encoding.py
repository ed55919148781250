"""Encode what has joined or changed a graph, with the encoders that training fitted."""

import numpy as np
lazy import pandas as pd

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.graph import Graph
from gcnpipe.data.update import Update
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.encoders import Encoders

NEARLY_ALL = 0.95


def encode_update(
    new: Graph,
    encoders: Encoders,
    edge_encoders: EdgeEncoders,
    known: EdgeList,
    all_new: bool = False,
) -> Update:
    """`known` are the graph's edges so far. Unless `all_new`, some may have been sent again."""
    if known.weights is not None and new.weights is None and len(new.edges):
        raise UserError("The model learnt from weighted edges. Give the new edges' weights too.")
    edges = edge_encoders.transform(new, Columns(new, new.params.date_order, of_edges=True))
    edges = edges._replace(weights=None if known.weights is None else new.weights)
    is_new = new.nodes >= new.known
    size = new.known + int(is_new.sum())
    removed = np.empty(0, np.int64)
    if not all_new:
        restated = new.linked.restated if new.linked else ()
        removed = _replaced(edges, known, new.nodes[~is_new], restated)
        edges = edges.take(~_are_resent(edges, known, size, restated))

    if encoders.structure and new.features is None:
        touched = np.union1d(new.nodes[is_new], np.append(edges.pairs, known.pairs[removed]))
        pairs = np.concatenate([known.without(removed).pairs, edges.pairs])
        nodes, features = encoders.structure.transform(pairs, size, touched)
    else:
        order = new.nodes.argsort()
        nodes, features = new.nodes[order], encoders.transform(new)[order]
    return Update(new.ids.filter(is_new), new.sets[is_new], nodes, features, edges, removed)


def _replaced(new: EdgeList, known: EdgeList, changed: Array, restated: tuple[int, ...]) -> Array:
    """The known edge rows that came from the key cells of changed rows, and are not in them now."""
    if not restated or known.types is None:
        return np.empty(0, np.int64)
    rows = np.flatnonzero(np.isin(known.types, restated) & np.isin(known.pairs[:, 0], changed))
    return rows[~_matched(known.take(rows), new)]


def _are_resent(new: EdgeList, known: EdgeList, size: int, restated: tuple[int, ...]) -> Array:
    """[E] which of the new edges the graph has already.

    A second payment between two accounts is news. So a row is taken for an old one only if it has
    that one's time and columns too, comes in a file that holds nearly every edge of its relation,
    or is a key cell of a node's row.
    """
    near = known.among(new.pairs.ravel(), size)
    if not len(near.pairs):
        return np.zeros(len(new.pairs), bool)
    types, same_ends = _types(new), _matched(new, near)
    totals = np.bincount(_types(known), minlength=types.max() + 1)
    is_whole = np.bincount(types[same_ends], minlength=len(totals)) >= NEARLY_ALL * totals
    by_ends = is_whole[types] | np.isin(types - 1, restated)
    if new.times is None:
        return same_ends & by_ends
    timed = np.isfinite(new.times)
    return np.where(timed, _matched(new, near, wholly=True), same_ends & by_ends)


def _matched(edges: EdgeList, others: EdgeList, wholly: bool = False) -> Array:
    """[E] which edges are among the others, by their ends and type or `wholly`, each just once."""

    def keys(edges: EdgeList) -> pd.MultiIndex:
        rest = [edges.times, edges.weights, edges.columns] if wholly else []
        parts = [edges.pairs, _types(edges), *(part for part in rest if part is not None)]
        table = pd.DataFrame(np.nan_to_num(np.column_stack(parts)))
        return pd.MultiIndex.from_frame(table.assign(repeat=table.groupby([*table]).cumcount()))

    return keys(edges).isin(keys(others))


def _types(edges: EdgeList) -> Array:
    """From zero, which stands for no type."""
    return (
        np.zeros(len(edges.pairs), np.int16) if edges.types is None else edges.types + np.int16(1)
    )
