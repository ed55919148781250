"""Count what a graph holds. The summary goes into git, so it names no node and no feature."""

from typing import Any

import numpy as np

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.matrices import count_nonzero
from gcnpipe.features.prepared import Prepared


def summarize(prepared: Prepared) -> dict[str, Any]:
    """Sizes and oddities. Degrees and homophily count each pair of distinct nodes once."""
    graph, features = prepared.graph, prepared.features
    target, examples = prepared.labelled.target, prepared.labelled.examples
    graphs, edges = 0, graph.edges
    if graph.is_many:  # which come first, and are linked to their nodes
        graphs = int((graph.sets == 0).sum())
        edges = prepared.edges.within_graphs(len(graph))[0].pairs
    pairs = _undirected_pairs(edges, len(graph))
    self_loops = int(np.count_nonzero(edges[:, 0] == edges[:, 1]))
    degrees = np.zeros(len(graph), np.int64)
    row_of = np.full(len(graph), -1, np.int32)
    row_of[examples.nodes] = np.arange(len(examples))
    alike, labelled_pairs = 0.0, 0
    for rows in chunks(len(pairs), examples.targets[:1].size):
        degrees += np.bincount(pairs[rows].ravel(), minlength=len(graph))
        ends = row_of[pairs[rows]]
        ends = ends[(ends >= 0).all(1)]
        labelled_pairs += len(ends)
        alike += float(target.likeness(examples.targets, *ends.T).sum())
    return {
        **({"graphs": graphs} if graphs else {}),
        "nodes": len(graph) - graphs,
        "labelled_nodes": len(examples),
        "isolated_nodes": int(np.count_nonzero(degrees[graphs:] == 0)),
        "edge_rows": len(edges),
        "undirected_pairs": len(pairs),
        "duplicate_edges": len(edges) - self_loops - len(pairs),
        "self_loops": self_loops,
        "edges_to_absent_nodes": 0,
        **graph.dropped,
        "largest_degree": int(degrees.max()),
        "edge_homophily": round(alike / labelled_pairs, 6) if labelled_pairs else None,
        "features": int(features.shape[1]),
        "nonzero_features": count_nonzero(features),
        **target.describe(examples.targets),
    }


def _undirected_pairs(edges: Array, nodes: int) -> Array:
    """Each linked pair of distinct nodes once, as sorted rows [P, 2] of (lower, higher)."""
    keys = np.minimum(edges[:, 0], edges[:, 1]).astype(np.int64)
    keys *= nodes
    keys += np.maximum(edges[:, 0], edges[:, 1])
    keys[edges[:, 0] == edges[:, 1]] = -1  # self loops sort first, and are left out
    keys.sort()
    keys = keys[np.r_[keys[:1] >= 0, keys[1:] != keys[:-1]]]
    pairs = np.empty((len(keys), 2), np.int32)
    np.divmod(keys, nodes, out=(pairs[:, 0], pairs[:, 1]), casting="unsafe")
    return pairs
