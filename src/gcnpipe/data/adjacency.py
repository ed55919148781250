"""The normalised adjacency matrix Â, by which a graph layer averages over neighbours."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, chunks

Form = Literal["symmetric", "random_walk"]


@dataclass(frozen=True)
class Adjacency:
    """Â = D̃^-1/2 (A + I) D̃^-1/2, or D̃^-1 (A + I) as a random walk.

    A directed graph has two: the rows of incoming neighbours, stacked on those of outgoing ones.
    """

    matrix: sp.csr_array  # [directions * N, N]
    degrees: Array  # [directions, N] the diagonal of D̃; float64, or the 1 would swamp tiny weights
    form: Form

    @property
    def size(self) -> int:
        return self.degrees.shape[1]

    @property
    def directions(self) -> int:
        return self.degrees.shape[0]

    def rows(self, nodes: Array, direction: int) -> sp.csr_array:
        """The rows of Â for `nodes`, which are distinct, and ascending if they are all."""
        if len(nodes) == self.matrix.shape[0]:
            return self.matrix
        return self.matrix[nodes + direction * self.size]

    def scales(self, rows: Array, columns: Array, direction: int) -> tuple[Array, Array]:
        """The vectors in Â = diag(left) (A + I) diag(right), at these rows and columns."""
        own = self.degrees[direction].take(rows).astype(np.float32)
        if self.form == "random_walk":
            return 1 / own, np.ones(len(columns), np.float32)
        theirs = self.degrees[-1 - direction].take(columns).astype(np.float32)
        return 1 / np.sqrt(own), 1 / np.sqrt(theirs)


def normalized_adjacency(
    edges: Array, weights: Array | None, size: int, form: Form, directed: bool
) -> Adjacency:
    looped = link_matrices(edges, weights, size, directed)
    degrees = np.stack([links.sum(1) for links in looped]).astype(np.float64) + 1
    looped = [links + sp.eye_array(size, dtype=np.float32, format="csr") for links in looped]
    stacked = sp.vstack(looped, format="csr") if directed else looped[0]
    adjacency = Adjacency(stacked, degrees, form)
    nodes = np.arange(size)
    for direction in range(adjacency.directions):
        left, right = adjacency.scales(nodes, nodes, direction)
        starts = stacked.indptr[direction * size :]
        for part in chunks(size, stacked.nnz // size):
            bounds = starts[part.start : part.stop + 1]
            entries = slice(bounds[0], bounds[-1])
            factors = left[part].repeat(np.diff(bounds)) * right[stacked.indices[entries]]
            stacked.data[entries] *= factors
    return adjacency


def link_matrices(
    edges: Array, weights: Array | None, size: int, directed: bool
) -> list[sp.csr_array]:
    """A for each direction, without self loops: A + I gives every node exactly one.

    The weights of repeated edges add up. Undirected, a pair takes its heavier direction.
    """
    values = (edges[:, 0] != edges[:, 1]).astype(np.float32)
    if weights is not None:
        values *= weights
    outgoing = sp.csr_array((values, (edges[:, 0], edges[:, 1])), (size, size))
    outgoing.eliminate_zeros()
    if weights is None:
        outgoing.data[:] = 1
    incoming = outgoing.T.tocsr()
    return [incoming, outgoing] if directed else [incoming.maximum(outgoing)]
