import numpy as np
import pyarrow as pa
import pytest

from gcnpipe.data.graph import Graph
from gcnpipe.data.schema import PrepareParams
from gcnpipe.features.prepare import prepare


def make_graph(columns=None, features=None, edges=(), labels=None, **more):
    """A graph with IDs n0, n1, ... and only the given ingredients."""
    table = pa.table(columns) if columns else None
    size = next(np.shape(part)[0] for part in (labels, features, table) if part is not None)
    labels = np.full(size, -1) if labels is None else np.asarray(labels)
    return Graph(
        ids=pa.array([f"n{i}" for i in range(size)]),
        edges=np.array(edges, np.int32).reshape(-1, 2),
        labels=labels.astype(np.int32),
        classes=[f"class {i}" for i in range(labels.max() + 1)],
        features=features,
        columns=table,
        **more,
    )


@pytest.fixture(scope="session")
def graph():
    return make_graph


@pytest.fixture(scope="session")
def encode():
    """Prepare a graph whose one column is `x`."""

    def run(cells, kind=None):
        return prepare(make_graph({"x": cells}), PrepareParams(columns={"x": kind} if kind else {}))

    return run
