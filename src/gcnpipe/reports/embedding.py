"""The hidden layer in two dimensions, by t-SNE (van der Maaten and Hinton, 2008).

For so few points the exact method takes less time than importing a library's approximate one.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.predictions import Predictions

MAX_POINTS = 1000  # the time grows with their square, and more would show no more clusters
PERPLEXITY = 20
STEPS, EXAGGERATED = 200, 50


@dataclass(frozen=True)
class EmbeddingMap:
    nodes: Array  # [n] node numbers, ascending: all of them, or a seeded sample
    points: Array  # [n, 2] between 0 and 1

    @classmethod
    def fit(cls, predictions: Predictions, subjects: Array) -> Self:
        nodes = np.sort(np.random.default_rng(0).permutation(subjects)[:MAX_POINTS])
        with threadpool_limits(1):  # threads would add floats in an order that varies
            points = tsne(predictions.embeddings[nodes])
        points -= points.min(0)
        return cls(nodes, points / np.maximum(points.max(0), np.finfo(np.float32).tiny))

    def save(self, path: Path) -> None:
        save_arrays(path, **vars(self))

    @classmethod
    def load(cls, path: Path) -> Self | None:
        """None if the examples have no embeddings."""
        return cls(**arrays) if (arrays := load_arrays(path)) else None


def tsne(vectors: Array) -> Array:
    """[n, 2] points whose near neighbours are those of the vectors."""
    size, wanted = len(vectors), _affinities(vectors)
    points = np.random.default_rng(0).normal(0, 1e-2, (size, 2)).astype(np.float32)
    velocity = np.zeros_like(points)
    for step in range(STEPS):
        kernel = np.reciprocal(_squared_distances(points, plus=1))  # Student's t
        pull = 6 if step < EXAGGERATED else 1  # at first, so that clusters form
        forces = kernel * np.float32(-1 / pull / (kernel.sum() - size + 1e-6))
        forces += wanted
        forces *= kernel
        sums = forces @ np.c_[points, np.ones(size, np.float32)]
        velocity = 0.8 * velocity - size * (sums[:, 2:] * points - sums[:, :2])
        points += velocity
    return points


def _affinities(vectors: Array) -> Array:
    """[n, n] Gaussians, each wide enough for `PERPLEXITY` neighbours. They sum to one."""
    size = len(vectors)
    distances = _squared_distances(vectors.astype(np.float64))
    np.fill_diagonal(distances, np.inf)
    count = max(min(3 * PERPLEXITY, size - 1), 1)
    nearest = distances.argpartition(count - 1, axis=1)[:, :count]
    gaps = np.nan_to_num(np.take_along_axis(distances, nearest, 1), posinf=0)
    gaps -= gaps.min(1, keepdims=True)
    gaps /= gaps.mean(1, keepdims=True).clip(1e-30)
    sharpness = np.zeros((size, 1))  # its logarithm, found by bisection
    for step in 8 * 0.5 ** np.arange(16):
        shares = np.exp(-gaps * np.exp(sharpness))
        shares /= shares.sum(1, keepdims=True)
        entropy = -(shares * np.log(shares.clip(1e-30))).sum(1, keepdims=True)
        sharpness += step * np.sign(entropy - np.log(count / 3))
    found = np.zeros((size, size), np.float32)
    np.put_along_axis(found, nearest, shares, 1)
    return (found + found.T) / (2 * size)


def _squared_distances(points: Array, plus: float = 0) -> Array:
    lengths, ones = (points**2).sum(1), np.ones(len(points), points.dtype)
    return np.c_[points, lengths + plus, ones] @ np.c_[-2 * points, ones, lengths].T
