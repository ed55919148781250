"""What has happened to a graph since training, encoded as the model reads it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.data.arrays import Array, load_if_any, save_arrays
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.ids import load_ids, save_ids
from gcnpipe.data.matrices import Matrix, load_matrix, save_matrix
from gcnpipe.data.normalize import Inputs, normalize
from gcnpipe.data.overlaid import Overlaid


@dataclass(frozen=True)
class Update:
    """New nodes, changed rows and new edges. The new nodes are numbered after the known ones."""

    ids: pa.Array  # [new] of the new nodes
    sets: Array  # [new] their sets; all zero with one table of nodes
    nodes: Array  # [n] ascending: known nodes whose features have changed, then the new nodes
    features: Matrix  # [n, F] not scaled
    edges: EdgeList
    removed: Array  # rows of the known edges, which a changed row's keys have replaced

    def save(self, folder: Path) -> None:
        save_ids(folder, self.ids)
        save_arrays(
            folder / "nodes.npz",
            sets=self.sets,
            removed=self.removed,
            nodes=self.nodes.astype(np.int32),
        )
        save_matrix(folder / "features.npz", self.features)
        self.edges.save(folder)

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        if not (arrays := load_if_any(folder / "nodes.npz")):
            return None
        rows = arrays["nodes"], load_matrix(folder / "features.npz")
        return cls(
            load_ids(folder), arrays["sets"], *rows, EdgeList.load(folder), arrays["removed"]
        )


def latest_inputs(prepared: Path, earlier: Inputs) -> Inputs | None:
    """Â and X of all the data, if the split is by time. They are normalised as `earlier` was."""
    if (later := Update.load(prepared / layout.LATER.name)) is None:
        return None
    edges = EdgeList.load(prepared).followed_by(later.edges)
    features = Overlaid(load_matrix(prepared / "features.npz"), later.nodes, later.features)[:]
    return normalize(edges.pairs, edges.weights, features, earlier.params)
