import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def clubs():
    """Make edges among 240 nodes, nearly all inside clubs of twelve."""

    def make(seed=0, count=700):
        rng = np.random.default_rng(seed)
        starts = rng.integers(240, size=count)
        ends = np.where(
            rng.random(count) < 0.95,
            starts // 12 * 12 + rng.integers(12, size=count),
            rng.integers(240, size=count),
        )
        edges = pd.DataFrame(
            {"source": np.minimum(starts, ends), "target": np.maximum(starts, ends)}
        )
        return edges.query("source != target").drop_duplicates(ignore_index=True)

    return make
