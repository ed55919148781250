"""The nodes whose features are most like a node's own, without comparing all pairs."""

import numpy as np

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.pairs.walks import largest

CLUSTER = 4000  # nodes, on average. A node is compared with those of its own cluster
ROUNDS, SAMPLE = 5, 50_000  # of k-means
KEPT = 20


class Similar:
    def __init__(self, vectors: Array) -> None:
        self.vectors, self.clusters = vectors, _clusters(vectors)

    def to(self, sources: Array, is_candidate: Array) -> Array:
        """[n, 2] pairs of a source and one of the candidates that are most like it."""
        found = [np.empty((0, 2), np.int64)]
        for cluster in np.unique(self.clusters[sources]):
            asking = sources[self.clusters[sources] == cluster]
            others = np.flatnonzero(is_candidate & (self.clusters == cluster))
            others = others[:: 1 + len(others) // (4 * CLUSTER)]  # many nodes may be just alike
            theirs = self.vectors[others].T
            for rows in chunks(len(asking), len(others)):
                places = largest(self.vectors[asking[rows]] @ theirs, KEPT)
                found.append(np.c_[asking[rows][places[:, 0]], others[places[:, 1]]])
        return np.concatenate(found)


def _clusters(vectors: Array) -> Array:
    """By k-means on the sphere."""
    sample, rng = vectors[:: 1 + len(vectors) // SAMPLE], np.random.default_rng(0)
    centres = rng.choice(sample, 1 + len(vectors) // (CLUSTER + 1))
    for _ in range(ROUNDS):
        centres += ((sample @ centres.T).argmax(1) == np.arange(len(centres))[:, None]) @ sample
        centres /= np.linalg.norm(centres, axis=1, keepdims=True).clip(1e-9)
    parts = chunks(len(vectors), len(centres))
    return np.concatenate([(vectors[rows] @ centres.T).argmax(1) for rows in parts])
