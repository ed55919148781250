"""How far a metric would move with other nodes, or another seed."""

from collections.abc import Iterator
from math import sqrt

import numpy as np

from gcnpipe.data.arrays import Array

Z_95 = 1.959964
# One run says nothing about seeds, so assume that they move a score as much as drawing this many
# nodes would. Two seeds then differ by about a point at 85%, and by less as the score nears 100%.
SEED_NOISE_NODES = 3000
GROUPS = 40  # beyond this a jackknife's interval hardly narrows: t is 2.02, against 1.96
SAMPLE = 50_000  # enough nodes to estimate a variance
SAMPLE_CELLS = 2_000_000  # and fewer where each node has many labels


def jackknife_size(targets: Array) -> int:
    return min(len(targets), SAMPLE, SAMPLE_CELLS // targets[0].size)


def jackknife_rows(targets: Array) -> Iterator[Array]:
    """A sample of the rows, without each of its groups in turn. It depends on sizes alone."""
    order = np.random.RandomState(0).permutation(len(targets))  # a stream that NumPy has frozen
    sample = order[: jackknife_size(targets)]
    groups = min(GROUPS, len(sample)) if len(sample) > 1 else 0
    return (np.delete(sample, np.s_[group::GROUPS]) for group in range(groups))


def jackknife_variance(left_out: list[float], sampled: float) -> float:
    """Of the metric on all the nodes, from its values on the `sampled` share of them."""
    return (len(left_out) - 1) * float(np.var(left_out)) * sampled


def wilson_interval(share: float, trials: float, z: float = Z_95) -> dict[str, float]:
    """An interval that stays honest for few trials and for shares near zero or one."""
    pull = z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = z * sqrt((share * (1 - share) + pull / 4) / trials) / (1 + pull)
    return {"low": round(max(centre - reach, 0.0), 6), "high": round(centre + reach, 6)}
