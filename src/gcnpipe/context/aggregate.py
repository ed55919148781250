"""Sums, means and extremes of each node's neighbours' values."""

from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn.functional import embedding_bag

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix
from gcnpipe.nn.kernels.sparse import Sparse

Statistic = Literal["count", "sum", "plain sum", "mean", "max", "min"]


def aggregate(statistic: Statistic, links: sp.csr_array, values: Array) -> Array:
    """[n, K], from weighted links [n, M] and values [M, K]. With no link, it is zero."""
    if statistic == "count":
        return np.log1p(np.diff(links.indptr), dtype=np.float32)[:, None]
    if statistic in ("max", "min"):
        sign = 1 if statistic == "max" else -1
        return sign * _highest(links, sign * values)
    sums = weighted_sums(links, values)
    if statistic == "sum":
        return np.arcsinh(sums)  # a hub's sum would dwarf all others
    if statistic == "plain sum":
        return sums
    sums /= np.maximum(links.sum(1), 1e-30)[:, None]
    return sums


def weighted_sums(links: sp.csr_array, values: Matrix) -> Array:
    if not isinstance(values, np.ndarray):
        return (links @ values).toarray()
    matrix = Sparse.from_scipy(links, torch.device("cpu"))
    return (matrix @ torch.from_numpy(np.ascontiguousarray(values))).numpy()


def shares(sums: Array, overall: Array) -> Array:
    """Of `sums`, the last column says how much of any label arrived, the others how much of each.

    Half of an `overall` neighbour is added, so that little evidence says little.
    """
    prior, amount = 0.5 * overall.astype(np.float32) + 1e-12, sums[:, -1:].copy()
    sums += prior
    sums /= amount + prior[-1]
    sums[:, -1:] = np.log1p(amount / prior[-1])
    return sums


def _highest(links: sp.csr_array, values: Array) -> Array:
    columns, starts = (torch.from_numpy(x.astype(np.int32)) for x in (links.indices, links.indptr))
    rows = torch.from_numpy(np.ascontiguousarray(values))
    return embedding_bag(columns, rows, starts, mode="max", include_last_offset=True).numpy()
