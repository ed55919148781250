"""The nodes' features, in the forms in which two nodes are compared."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.matrices import Matrix, dense, principal_axes
from gcnpipe.data.normalize import scale_rows

COMPONENTS = 128
SAMPLE = 50_000  # nodes


@dataclass(frozen=True)
class Profiles:
    """What was learnt from the features. It reads no edge."""

    weights: Array  # [F] higher for a rare word, as in TF-IDF
    centre: Array  # [F] zero for sparse features
    components: Array  # [F, K] the leading singular vectors; none if the features are few

    @classmethod
    def fit(cls, features: Matrix) -> Self:
        sample, width = features[:: 1 + features.shape[0] // SAMPLE], features.shape[1]
        weights, centre = np.ones(width, np.float32), np.zeros(width, np.float32)
        if isinstance(sample, sp.csr_array):
            counts = np.bincount(sample.indices, minlength=width)
            weights += np.log((1 + sample.shape[0]) / (1 + counts))
        else:
            centre = sample.mean(0)
        plain = cls(weights, centre, np.empty((width, 0), np.float32))
        if width <= COMPONENTS:
            return plain
        return cls(weights, centre, principal_axes(plain.exact(sample), COMPONENTS))

    def exact(self, features: Matrix) -> Matrix:
        """Rows of unit length, whose dot product is a cosine."""
        if sp.issparse(features):
            return scale_rows(sp.csr_array(features @ sp.diags_array(self.weights)), "unit")
        return scale_rows(features - self.centre, "unit")

    def narrow(self, exact: Matrix) -> Array:
        return scale_rows(exact @ self.components if self.components.size else dense(exact), "unit")

    def save(self, folder: Path) -> None:
        save_arrays(folder / "profiles.npz", **vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**load_arrays(folder / "profiles.npz"))
