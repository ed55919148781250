"""Each node's neighbours, whatever the edges' direction and weight."""

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, chunks


def neighbours(adjacency: sp.csr_array, nodes: Array) -> sp.csr_array:
    """[n, N] ones that mark each node's neighbours in either direction, never the node itself."""
    size = adjacency.shape[1]
    first, *others = (adjacency[nodes + start] for start in range(0, adjacency.shape[0], size))
    rows = sum(others, first)
    rows.data[:] = rows.indices != np.repeat(nodes, np.diff(rows.indptr))
    rows.eliminate_zeros()
    return rows


def degrees(adjacency: sp.csr_array, nodes: Array) -> Array:
    """How many neighbours each node has."""
    counts = np.empty(len(nodes), np.int32)
    for part, links in with_neighbours(adjacency, nodes, 1):
        counts[part] = np.diff(links.indptr)
    return counts


def with_neighbours(
    adjacency: sp.csr_array, nodes: Array, width: int
) -> Iterator[tuple[slice, sp.csr_array]]:
    """Slices of `nodes` with their neighbours, few enough to give each node `width` numbers."""
    for part in chunks(len(nodes), width + adjacency.nnz // adjacency.shape[1]):
        yield part, neighbours(adjacency, nodes[part])
