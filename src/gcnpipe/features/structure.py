"""Features for a graph that has none: each node's local degree profile and spectral position.

A node's row is a function of its neighbours' degrees and positions, so it can be worked
out again when edges are added. A node that came after training has no position to hand over.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.adjacency import link_matrices
from gcnpipe.data.arrays import Array

DIMENSIONS = 64
ITERATIONS = 16  # half as many lose half a point of accuracy on a graph of 70,000 papers
POSITION_NORM = 3  # so that a position weighs about as much as the standardised profile
DEGREE_PROFILE = [
    "degree",
    "neighbours' mean degree",
    "neighbours' spread of degrees",
    "neighbours' lowest degree",
    "neighbours' highest degree",
]


@dataclass(frozen=True)
class Structure:
    positions: Array  # [N, DIMENSIONS]
    centre: Array  # [5] the known nodes' mean profile
    spread: Array  # [5]

    @classmethod
    def fit(cls, edges: Array, nodes: int, positions: bool = True) -> tuple[Self, Array]:
        """What to keep for new nodes, and the known nodes' features."""
        (links,) = link_matrices(edges, None, nodes, directed=False)
        degrees = np.diff(links.indptr).astype(np.int32)
        profile = _degree_profile(links, degrees)
        spread = profile.std(0)
        spread[spread < 1e-4] = 1  # a regular graph has only rounding errors to spread
        placed = (
            smooth_positions(links, degrees, DIMENSIONS)
            if positions
            else np.empty((nodes, 0), np.float32)
        )
        structure = cls(placed, profile.mean(0), spread)
        return structure, structure._features(links, degrees)

    def transform(self, edges: Array, size: int, touched: Array) -> tuple[Array, Array]:
        """In a graph that has grown: the nodes whose rows follow the `touched`, and those rows."""
        (links,) = link_matrices(edges, None, size, directed=False)
        nodes = np.union1d(touched, links[touched].indices)
        return nodes, self._features(links[nodes], np.diff(links.indptr))

    def names(self) -> list[str]:
        return DEGREE_PROFILE + [f"position {i}" for i in range(self.positions.shape[1])]

    def _features(self, links: sp.csr_array, degrees: Array) -> Array:
        profile = (_degree_profile(links, degrees) - self.centre) / self.spread
        place = links[:, : len(self.positions)] @ self.positions
        # Only the direction counts, since the length would repeat the degree.
        place *= POSITION_NORM / np.maximum(np.linalg.norm(place, axis=1, keepdims=True), 1e-12)
        return np.hstack([profile, place], dtype=np.float32)


def _degree_profile(links: sp.csr_array, degrees: Array) -> Array:
    """The figures of DEGREE_PROFILE [n, 5], over the logarithms of degrees."""
    counts = np.diff(links.indptr)
    linked = counts > 0
    starts, sizes = links.indptr[:-1][linked], counts[linked]
    logs = np.log1p(degrees[links.indices], dtype=np.float32)
    mean = np.add.reduceat(logs, starts, dtype=np.float64) / sizes
    square = np.add.reduceat(logs**2, starts, dtype=np.float64) / sizes
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    lowest, highest = np.minimum.reduceat(logs, starts), np.maximum.reduceat(logs, starts)
    profile = np.zeros((len(counts), len(DEGREE_PROFILE)))
    profile[linked] = np.column_stack([np.log1p(sizes), mean, spread, lowest, highest])
    return profile


def smooth_positions(links: sp.csr_array, degrees: Array, dimensions: int) -> Array:
    """The graph's smoothest directions, by a few steps of subspace iteration from a fixed start."""
    # Adding the mean degree keeps tiny components from claiming the leading directions (Qin and
    # Rohe, 2013); the 1 covers a graph with no edges.
    scale = ((degrees + max(degrees.mean(), 1)) ** -0.5).astype(np.float32)[:, None]
    basis = np.random.default_rng(0).standard_normal((len(degrees), dimensions), np.float32)
    for _ in range(ITERATIONS):
        basis = scale * (links @ (scale * basis))
        eigenvalues, eigenvectors = np.linalg.eigh(basis.T @ basis)
        kept = eigenvalues > 1e-6 * eigenvalues[-1]  # the others are float32 noise
        basis = basis @ (eigenvectors * kept / np.sqrt(np.where(kept, eigenvalues, 1)))
    return scale * basis
