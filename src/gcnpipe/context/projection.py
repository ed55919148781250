"""A node's own features, narrow enough for trees and for aggregates."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix, dense, principal_axes

NARROW = 128  # columns; up to here, all stay as they are
KEPT = 32  # of more, so many that are seldom zero
COMPONENTS = 64  # stand in for the rest
SAMPLE = 50_000


@dataclass(frozen=True)
class Projection:
    kept: Array  # the columns that stay as they are
    components: Array  # [F, K] the leading singular vectors of the others

    @classmethod
    def fit(cls, features: Matrix) -> Self:
        """Columns that are zero throughout are passed over, as another table's would be."""
        width = features.shape[1]
        used = (
            np.flatnonzero(features.any(0))
            if isinstance(features, np.ndarray)
            else np.flatnonzero(np.bincount(features.indices))
        )
        if len(used) <= NARROW:
            return cls(used, np.zeros((width, 0), np.float32))
        sample = features[:: 1 + features.shape[0] // SAMPLE]
        filled = (sample != 0).mean(0) if sp.issparse(sample) else np.zeros(width)
        fullest = np.argsort(-filled, kind="stable")[:KEPT]
        kept = np.sort(fullest[filled[fullest] > 0.05])
        return cls(kept, principal_axes(_others(sample, kept), COMPONENTS))

    @property
    def width(self) -> int:
        return len(self.kept) + self.components.shape[1]

    def apply(self, features: Matrix) -> Array:
        if not self.components.size:
            return dense(
                features if len(self.kept) == features.shape[1] else features[:, self.kept]
            )
        return np.hstack(
            [dense(features[:, self.kept]), _others(features, self.kept) @ self.components]
        )

    def names(self, features: list[str]) -> list[str]:
        """A component is called after the features that weigh most in it."""
        leading = np.argsort(-abs(self.components), axis=0, kind="stable")[:2].T
        mixes = [f"mix of {features[a]}, {features[b]} and others" for a, b in leading]
        return [features[column] for column in self.kept] + mixes


def _others(features: Matrix, kept: Array) -> Matrix:
    """With the kept columns at zero. Rows keep their length, which may itself tell the label."""
    if not sp.issparse(features):
        return features
    mask = np.ones(features.shape[1], np.float32)
    mask[kept] = 0
    return sp.csr_array(features @ sp.diags_array(mask))
