from datetime import datetime
from decimal import Decimal
from uuid import UUID

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gcnpipe import Graph
from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import parquet

SHOPS = pd.DataFrame({"rent": [0.5, 1.5, 2.5], "label": ["a", "b", "a"]})
KEYS = [UUID(int=7), UUID(int=2**127 + 1), UUID(int=2**100)]


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "_BATCH_ROWS", 1)

    def save(cells, name="nodes", **options):
        pq.write_table(pa.table(cells), path := tmp_path / f"{name}.parquet", **options)
        return path

    return save


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1, 4),
        pd.RangeIndex(2, -1, -1),
        pd.RangeIndex(10, 40, 10, name="shop"),
        pd.RangeIndex(3, name="shop"),
        pd.Index([2, 0, 1]),
        pd.Index(["x", "y", "z"], name="shop"),
        pd.MultiIndex.from_arrays([[0, 0, 0], [5, 9, 1]], names=[None, "shop"]),
    ],
    ids=repr,
)
def test_the_index_holds_the_ids(read, save, index):
    ids = [str(key) for key in index.get_level_values(-1)]
    nodes = pa.table(SHOPS.set_axis(index))
    edges = pa.table({"source": ids[:2], "target": ids[1:]})
    for graph in read(nodes=save(nodes), edges=save(edges, "e")), Graph.from_frames(nodes, edges):
        assert (graph.ids.to_pylist(), graph.edges.tolist()) == (ids, [[0, 1], [1, 2]])
        assert graph.columns.column_names == ["rent"]


def test_the_index_of_features_and_of_edges(read, save):
    features = pd.DataFrame({"size": [0.3, 0.2, 0.1]}, pd.RangeIndex(3, 0, -1))
    edges = pd.DataFrame({"parent": [1, 1]}, pd.RangeIndex(2, 4, name="child"))
    graph = read(
        nodes="id,label\n1,a\n2,b\n3,a\n", edges=save(edges, "e"), features=save(features, "f")
    )
    assert graph.columns.to_pydict() == {"size": [0.1, 0.2, 0.3]}
    assert graph.edges.tolist() == [[1, 0], [2, 0]]


def test_an_index_that_no_longer_fits_the_rows(read, save):
    nodes = pa.table(SHOPS.set_axis(pd.RangeIndex(1, 4, name="shop")))[1:]
    with pytest.raises(UserError, match="lost its index 'shop'"):
        read(nodes=save(nodes), edges="0 1\n")


def test_decimals(classes_of, read, save):
    def decimals(*numbers):
        return pa.array(map(Decimal, numbers), pa.decimal128(38, 10))

    nodes = {"id": decimals(0, 10**25, 20), "label": decimals(0, "1.5", 10)}
    edges = {"source": decimals(0), "target": decimals(10**25)}
    graph = read(nodes=save(nodes), edges=save(edges, "e"), task="classification")
    assert graph.ids.to_pylist() == ["0", str(10**25), "20"]
    assert ([str(name) for name in classes_of(graph)], len(graph.edges)) == (["0", "1.5", "10"], 1)


def test_bytes_records_and_far_dates(read, save):
    nodes = {
        "id": [b"x", "é".encode()],
        "label": [b"a", b"b"],
        "tags": [[b"new"], []],
        "home": [{"town": b"Ayr", "place": {"height": 4}}, None],
        "until": [datetime(9999, 12, 31), datetime(2020, 1, 2)],
    }
    edges = {"source": [{"id": b"x"}] * 2, "target": [{"id": "é".encode()}, {"id": b"x"}]}
    path = save(nodes, use_deprecated_int96_timestamps=True, store_schema=False)
    graph = read(nodes=path, edges=save(edges, "e"))
    assert graph.edges.tolist() == [[0, 1], [0, 0]]
    assert graph.columns.to_pydict() == {
        "tags": [["new"], []],
        "home.town": ["Ayr", None],
        "home.place.height": [4, None],
        "until": nodes["until"],
    }


def test_uuids(read, save):
    keys = pa.array([key.bytes for key in KEYS], pa.uuid())
    nodes = pa.table({"id": keys, "label": SHOPS.label})
    edges = pa.table({"source": keys[:2], "target": keys[1:]})
    for graph in (
        read(nodes=save(nodes, store_schema=False), edges=save(edges, "e")),
        Graph.from_frames(nodes, edges),
        Graph.from_frames(SHOPS.assign(id=KEYS), edges),
    ):
        assert graph.ids.to_pylist() == list(map(str, KEYS))
        assert graph.edges.tolist() == [[0, 1], [1, 2]]
