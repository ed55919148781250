"""Sums, means and extremes of each node's neighbours' values."""

from typing import Literal

import numpy as np
import scipy.sparse as sp
import torch
from torch.nn.functional import embedding_bag

from gcnpipe.data.arrays import Array
from gcnpipe.nn.kernels.sparse import Sparse

Statistic = Literal["count", "sum", "mean", "max", "min", "share"]


def aggregate(statistic: Statistic, links: sp.csr_array, values: Array) -> Array:
    """[n, K], from weighted links [n, M] and values [M, K]. With no link, it is zero."""
    if statistic == "count":
        return np.log1p(np.diff(links.indptr), dtype=np.float32)[:, None]
    if statistic in ("max", "min"):
        sign = 1 if statistic == "max" else -1
        return sign * _highest(links, sign * values)
    matrix = Sparse.from_scipy(links, torch.device("cpu"))
    sums = (matrix @ torch.from_numpy(np.ascontiguousarray(values))).numpy()
    if statistic == "mean":
        sums /= np.maximum(links.sum(1), 1e-30)[:, None]
    elif statistic == "sum":
        sums = np.arcsinh(sums)  # a hub's sum would dwarf all others
    elif statistic == "share":
        sums = _shares(sums, values)
    return sums


def _highest(links: sp.csr_array, values: Array) -> Array:
    columns, starts = (torch.from_numpy(x.astype(np.int32)) for x in (links.indices, links.indptr))
    rows = torch.from_numpy(np.ascontiguousarray(values))
    return embedding_bag(columns, rows, starts, mode="max", include_last_offset=True).numpy()


def _shares(sums: Array, values: Array) -> Array:
    """The last column says how much of any label arrived, and the others how much of each.

    Half a neighbour with the overall shares is added, so that little evidence says little.
    """
    overall = 0.5 * values.mean(0, dtype=np.float64).astype(np.float32) + 1e-12
    amount = sums[:, -1:].copy()
    sums += overall
    sums /= amount + overall[-1]
    sums[:, -1:] = np.log1p(amount / overall[-1])
    return sums
