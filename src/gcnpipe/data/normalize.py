"""The two matrices a model reads: the normalised adjacency Â and the scaled features X."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.params import Positive, Section
from gcnpipe.data.arrays import Array, chunks, load_arrays, save_arrays
from gcnpipe.data.matrices import Matrix, load_matrix, save_matrix

Form = Literal["symmetric", "random_walk"]
Scaling = Literal["sum", "unit", "none"]


class NormalizeParams(Section, frozen=True):
    section: ClassVar[str] = "normalize"

    adjacency: Form = "symmetric"
    features: Scaling = "unit"
    directed: bool = False
    weight_unit: Positive | None = None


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


@dataclass(frozen=True)
class Inputs:
    adjacency: Adjacency
    features: Matrix  # [N, F]
    scaling: Scaling
    weighted: bool  # did the edges come with weights?
    weight_unit: float = 1.0  # the weight that counts as much as a self loop

    def save(self, folder: Path) -> None:
        save_matrix(folder / "adjacency.npz", self.adjacency.matrix)
        save_matrix(folder / "features.npz", self.features)
        notes = {"form": self.adjacency.form, "scaling": self.scaling, "weighted": self.weighted}
        arrays = {name: np.array(note) for name, note in notes.items()}
        arrays["weight_unit"] = np.array(self.weight_unit)
        save_arrays(folder / "degrees.npz", degrees=self.adjacency.degrees, **arrays)

    @classmethod
    def load(cls, folder: Path) -> Self:
        notes = load_arrays(folder / "degrees.npz")
        matrix = load_matrix(folder / "adjacency.npz")
        adjacency = Adjacency(matrix, notes["degrees"], notes["form"].item())
        return cls(
            adjacency,
            load_matrix(folder / "features.npz"),
            notes["scaling"].item(),
            notes["weighted"].item(),
            float(notes.get("weight_unit", 1)),
        )


def normalize(
    edges: Array, weights: Array | None, features: Matrix, params: NormalizeParams
) -> Inputs:
    size, unit = features.shape[0], 1.0
    if weights is not None:
        unit = params.weight_unit or typical_weight(weights)
        weights = weights / np.float32(unit)
    looped = link_matrices(edges, weights, size, params.directed)
    degrees = np.stack([links.sum(1) for links in looped]).astype(np.float64) + 1
    looped = [links + sp.eye_array(size, dtype=np.float32, format="csr") for links in looped]
    stacked = sp.vstack(looped, format="csr") if params.directed else looped[0]
    adjacency = Adjacency(stacked, degrees, params.adjacency)
    nodes = np.arange(size)
    for direction in range(adjacency.directions):
        left, right = adjacency.scales(nodes, nodes, direction)
        starts = stacked.indptr[direction * size :]
        for part in chunks(size, stacked.nnz // size):
            bounds = starts[part.start : part.stop + 1]
            entries = slice(bounds[0], bounds[-1])
            factors = left[part].repeat(np.diff(bounds)) * right[stacked.indices[entries]]
            stacked.data[entries] *= factors
    scaled = scale_rows(features, params.features)
    return Inputs(adjacency, scaled, params.features, weights is not None, unit)


def typical_weight(weights: Array) -> float:
    """The median. Measured against it, cents and dollars give the same Â."""
    positive = weights[weights > 0]
    return float(np.median(positive)) if len(positive) else 1.0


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


def scale_rows(features: Matrix, scaling: Scaling) -> Matrix:
    """Make each row's magnitudes sum to one, or its length one. A zero row stays zero."""
    if scaling == "none":
        return features
    norms = abs(features).sum(1) if scaling == "sum" else np.sqrt((features * features).sum(1))
    norms[norms == 0] = 1
    if isinstance(features, np.ndarray):
        return features / norms[:, None]
    values = features.data / norms.repeat(np.diff(features.indptr))
    return sp.csr_array((values, features.indices, features.indptr), features.shape)
