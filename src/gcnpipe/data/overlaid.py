"""A large matrix with a few rows replaced or added, and none of the others copied."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix


@dataclass(frozen=True)
class Overlaid:
    base: Matrix | Overlaid
    nodes: Array  # ascending: where `rows` go. Of those beyond the base, no others are read
    rows: Matrix

    @property
    def shape(self) -> tuple[int, int]:
        return max(self.base.shape[0], self.nodes.max(initial=-1) + 1), self.base.shape[1]

    def __getitem__(self, nodes: Array | slice) -> Any:
        nodes = np.arange(self.shape[0])[nodes] if isinstance(nodes, slice) else nodes
        if not len(self.nodes):
            return self.base[nodes]
        places = self.nodes.searchsorted(nodes)
        is_ours = self.nodes.take(places, mode="clip") == nodes
        if isinstance(self.rows, np.ndarray):
            found = self.base[np.where(is_ours, 0, nodes)]
            found[is_ours] = self.rows[places[is_ours]]
            return found
        both = sp.vstack([self.base[nodes[~is_ours]], self.rows[places[is_ours]]], "csr")
        return both[np.argsort(np.argsort(is_ours, kind="stable"))]
