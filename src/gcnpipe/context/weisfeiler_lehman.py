"""Weisfeiler-Lehman colours (Shervashidze et al., 2011), whose counts describe a small graph.

A node's first colour stands for its categories. Each round joins it with its neighbours' colours,
so that two nodes share a colour only if they look alike as far as the rounds reach.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
lazy from pandas.util import hash_array

from gcnpipe.data.arrays import Array

ROUNDS = 3
MOST_COLOURS = 4096
MOST_CELLS = 1e8  # graphs x colours


@dataclass(frozen=True)
class Colours:
    flags: Array  # those of the nodes' own columns that are 0 or 1
    kept: Array  # uint64, ascending: the colours that occur in the most graphs
    rounds: Array  # in which each of those arose

    @classmethod
    def fit(cls, links: sp.csr_array, own: Array, owners: Array, graphs: Array) -> Self:
        """From these `graphs` alone. `owners` [N] is each node's graph, or -1."""
        members = np.flatnonzero(np.isin(owners, graphs))
        flags = np.flatnonzero(np.isin(own[members], (0, 1)).all(0) & own[members].any(0))
        found = _refined(links[members][:, members], own[members][:, flags])
        distinct, first, codes = np.unique(found.ravel(), return_index=True, return_inverse=True)
        places = codes, owners[members].repeat(ROUNDS + 1)
        spread = np.diff(sp.csr_array((np.ones(len(codes), bool), places)).indptr)
        most = min(MOST_COLOURS, int(MOST_CELLS / (owners.max() + 1)), np.count_nonzero(spread > 1))
        kept = np.sort(np.argsort(-spread, kind="stable")[:most])
        return cls(flags, distinct[kept], first[kept] % (ROUNDS + 1))

    def marks(self, links: sp.csr_array, own: Array) -> sp.csr_array:
        """[n, colours] ones. `links` [n, n] are all those of some whole graphs."""
        found = _refined(links, own[:, self.flags])
        nodes, rounds = np.isin(found, self.kept).nonzero()
        places = nodes, self.kept.searchsorted(found[nodes, rounds])
        return sp.csr_array((np.ones(len(nodes), np.float32), places), (len(own), len(self.kept)))

    def names(self) -> list[str]:
        return [f"pattern {n} (radius {radius})" for n, radius in enumerate(self.rounds.tolist())]


def _refined(links: sp.csr_array, flags: Array) -> Array:
    """[n, ROUNDS + 1] Sums of hashes wrap around, and do not depend on the neighbours' order."""
    salts = hash_array(np.arange(1, flags.shape[1] + 1, dtype=np.uint64))
    colours = [hash_array((flags > 0.5) @ salts + np.uint64(1))]
    pattern = sp.csr_array(
        (np.ones(links.nnz, np.uint64), links.indices, links.indptr), links.shape
    )
    for _ in range(ROUNDS):
        colours.append(hash_array(colours[-1] + pattern @ hash_array(colours[-1]) + np.uint64(1)))
    return np.column_stack(colours)
