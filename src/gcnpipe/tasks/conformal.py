"""Split conformal prediction: a bound that a new node's score meets with a stated probability."""

import numpy as np

from gcnpipe.data.arrays import Array


def conformal_floor(scores: Array, coverage: float, weights: Array | None = None) -> float:
    """The value that the share `coverage` of new scores will reach, given held-out ones.

    The node to come is counted among the misses. So with too few scores to vouch for the coverage,
    the floor is minus infinity.
    """
    weights = np.ones(len(scores)) if weights is None else weights
    order = scores.argsort(kind="stable")
    newcomer = np.average(weights, weights=weights) if len(scores) else 1
    allowed = (1 - coverage) * (weights.sum() + newcomer) + 1e-9  # as 1 - 0.9 < 0.1 in floats
    misses = newcomer + weights[order].cumsum() - weights[order]
    return float(scores[order][misses <= allowed].max(initial=-np.inf))
