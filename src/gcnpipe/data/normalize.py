"""The two matrices a model reads: the normalised adjacency Â and the scaled features X."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.params import Positive, Section
from gcnpipe.data.adjacency import Adjacency, Form, normalized_adjacency
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.context import Context
from gcnpipe.data.matrices import Matrix, join, load_matrix, save_matrix

Scaling = Literal["sum", "unit", "none"]
FEW_FEATURES = 48  # as in a table of measurements, and not in a bag of words or an embedding


class NormalizeParams(Section, frozen=True):
    section: ClassVar[str] = "normalize"

    adjacency: Form = "symmetric"
    features: Scaling = "unit"
    directed: bool = False
    weight_unit: Positive | None = None


@dataclass(frozen=True)
class Inputs:
    adjacency: Adjacency
    features: Matrix  # [N, F]
    scaling: Scaling
    weighted: bool  # did the edges come with weights?
    weight_unit: float = 1.0  # the weight that counts as much as a self loop
    context: Context | None = None  # for the models that read it; it has files of its own
    owners: Array | None = None  # [N] among many small graphs, each node's graph, or -1
    pairs: Array | None = None  # [n, 2] if the examples are pairs, each one's nodes

    @property
    def params(self) -> NormalizeParams:
        """Those that normalise another graph as this one was."""
        graph = self.adjacency
        return NormalizeParams(graph.form, self.scaling, graph.directions == 2, self.weight_unit)

    @property
    def rows(self) -> int:
        """How many there are to give outputs for."""
        return self.adjacency.size if self.pairs is None else len(self.pairs)

    @property
    def unit(self) -> str:
        return "graph" if self.owners is not None else "node" if self.pairs is None else "pair"

    @classmethod
    def of_rows(cls, table: Matrix) -> Self:
        """Nodes with no edge. The table is their features, and their context too."""
        adjacency = normalized_adjacency(
            np.empty((0, 2), np.int32), None, table.shape[0], "symmetric", False
        )
        names = [""] * table.shape[1]
        context = Context(table, names, names, len(names), len(names))
        return cls(adjacency, table, "none", weighted=False, context=context)

    def members(self, graphs: Array) -> tuple[Array, sp.csr_array]:
        """The nodes of these ascending graphs, and ones [graphs, those nodes] to sum them by."""
        assert self.owners is not None
        nodes = np.flatnonzero(np.isin(self.owners, graphs, kind="table"))
        places = graphs.searchsorted(self.owners[nodes]), np.arange(len(nodes))
        ones = np.ones(len(nodes), np.float32)
        return nodes, sp.csr_array((ones, places), (len(graphs), len(nodes)))

    def with_identities(self, known: int) -> Self:
        """With a feature of its own for each of the first `known` nodes, if they have few.

        A layer's weights for those are learnt embeddings. Without them, it cannot tell apart two
        nodes that have like features and like degrees.
        """
        size, width = self.features.shape
        if width > FEW_FEATURES:
            return self
        identities = sp.eye_array(size, known, dtype=np.float32)
        return replace(self, features=join([self.features, identities], sparse=True))

    def with_columns(self, columns: Any) -> Self:
        """With another table in place of the context's."""
        assert self.context is not None
        return replace(self, context=replace(self.context, columns=columns))

    def save(self, folder: Path) -> None:
        save_matrix(folder / "adjacency.npz", self.adjacency.matrix)
        save_matrix(folder / "features.npz", self.features)
        notes = {"form": self.adjacency.form, "scaling": self.scaling, "weighted": self.weighted}
        arrays = {name: np.array(note) for name, note in notes.items()}
        arrays["weight_unit"] = np.array(self.weight_unit)
        arrays |= {} if self.owners is None else {"owners": self.owners}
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
            owners=notes.get("owners"),
        )


def normalize(
    edges: Array, weights: Array | None, features: Matrix, params: NormalizeParams
) -> Inputs:
    size, unit = features.shape[0], 1.0
    if weights is not None:
        unit = params.weight_unit or typical_weight(weights)
        weights = weights / np.float32(unit)
    adjacency = normalized_adjacency(edges, weights, size, params.adjacency, params.directed)
    scaled = scale_rows(features, params.features)
    return Inputs(adjacency, scaled, params.features, weights is not None, unit)


def typical_weight(weights: Array) -> float:
    """The median. Measured against it, cents and dollars give the same Â."""
    positive = weights[weights > 0]
    return float(np.median(positive)) if len(positive) else 1.0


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
