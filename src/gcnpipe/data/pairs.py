"""Pairs of nodes, as arrays [n, 2] of their numbers."""

import numpy as np

from gcnpipe.data.arrays import Array


def pair_keys(pairs: Array) -> Array:
    """[n] one number for each pair, so that sets of pairs can be sorted and compared."""
    return pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]


def random_pairs(sources: Array, targets: Array, count: int, rng: np.random.Generator) -> Array:
    return np.column_stack([rng.choice(sources, count), rng.choice(targets, count)])
