import numpy as np
import pyarrow as pa
import pytest

from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.prepare import encode_features
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.labelled import Labelled


def make_graph(columns=None, features=None, edges=(), labels=None, **more):
    """A graph with IDs n0, n1, ... and only the given ingredients. A label of -1 is unknown."""
    table = pa.table(columns) if columns else None
    size = next(np.shape(part)[0] for part in (labels, features, table) if part is not None)
    labels = np.full(size, -1) if labels is None else np.asarray(labels)
    return Graph(
        ids=pa.array([f"n{i}" for i in range(size)]),
        edges=np.array(edges, np.int32).reshape(-1, 2),
        label_columns=LabelColumns(pa.table({"label": labels}), "the nodes"),
        features=features,
        columns=table,
        **more,
    )


def prepare_graph(graph, params=None, seen=None):
    """Encode the features of `make_graph`'s graph, however few of its nodes have a label."""
    labels = graph.label_columns.first.to_numpy().astype(np.int32)
    examples = Examples(np.flatnonzero(labels >= 0), labels[labels >= 0])
    target = Classes(names=[f"class {i}" for i in range(labels.max() + 1)])
    labelled = Labelled(target, examples, params or PrepareParams())
    return encode_features(graph, labelled, None if seen is None else Examples(seen, labels[seen]))


@pytest.fixture(scope="session")
def graph():
    return make_graph


@pytest.fixture(scope="session")
def prepare():
    return prepare_graph


@pytest.fixture(scope="session")
def encode():
    """Prepare a graph whose one column is `x`."""

    def run(cells, kind=None):
        params = PrepareParams(columns={"x": kind} if kind else {})
        return prepare_graph(make_graph({"x": cells}), params)

    return run
