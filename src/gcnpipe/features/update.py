"""Encode what has joined or changed a graph, with the encoders that training fitted."""

import numpy as np
import pandas as pd

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.graph import Graph
from gcnpipe.data.update import Update
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.encoders import Encoders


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
    if not all_new:
        edges = edges.take(~_are_resent(edges, known, size))

    if encoders.structure and new.features is None:
        touched = np.union1d(new.nodes[is_new], edges.pairs)
        pairs = np.concatenate([known.pairs, edges.pairs])
        nodes, features = encoders.structure.transform(pairs, size, touched)
    else:
        order = new.nodes.argsort()
        nodes, features = new.nodes[order], encoders.transform(new)[order]
    return Update(new.ids.filter(is_new), new.sets[is_new], nodes, features, edges)


def _are_resent(new: EdgeList, known: EdgeList, size: int) -> Array:
    """[E] which of the new edges the graph has already.

    A second payment between two accounts is news. So a row is taken for an old one only if it has
    that one's time too, or if it comes in a file that holds every edge of its relation.
    """
    resent = np.zeros(len(new.pairs), bool)
    near = known.among(new.pairs.ravel(), size)
    if not len(near.pairs):
        return resent
    ours, theirs = _keys(new), _keys(near)
    resent = pd.MultiIndex.from_frame(ours).isin(pd.MultiIndex.from_frame(theirs))
    totals = np.bincount(_types(known), minlength=ours["type"].max() + 1)
    is_whole = np.bincount(ours["type"][resent], minlength=len(totals)) >= totals
    return resent & (is_whole[ours["type"]] | np.isfinite(ours["time"]).to_numpy())


def _keys(edges: EdgeList) -> pd.DataFrame:
    """What tells rows apart. Equal rows are counted through, so that each is matched once."""
    times = np.inf if edges.times is None else np.nan_to_num(edges.times, nan=np.inf)
    keys = pd.DataFrame(edges.pairs).assign(type=_types(edges), time=times)
    return keys.assign(repeat=keys.groupby(list(keys), sort=False).cumcount())


def _types(edges: EdgeList) -> Array:
    """From zero, which stands for no type."""
    return (
        np.zeros(len(edges.pairs), np.int16) if edges.types is None else edges.types + np.int16(1)
    )
