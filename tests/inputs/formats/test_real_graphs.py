import numpy as np
import pandas as pd
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.steps import prepare
from gcnpipe.tasks.task import read_labels


def sizes(graph):
    """Nodes, undirected pairs, matrix features and classes."""
    low, high = np.sort(graph.edges).astype(np.int64).T
    pairs = len(np.unique((low * len(graph) + high)[low != high]))
    width = None if graph.features is None else graph.features.shape[1]
    return len(graph), pairs, width, len(read_labels(graph).target.names)


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("linqs/cora.zip", (2708, 5278, 1433, 7)),
        ("linqs/citeseer.zip", (3312, 4536, 3703, 6)),
        ("planetoid/ind.cora", (2708, 5278, 1433, 7)),
        ("planetoid/ind.citeseer", (3327, 4552, 3703, 6)),
        ("npz/amazon_photo.npz", (7650, 119_081, 745, 8)),
        ("npz/coauthor_cs.npz", (18_333, 81_894, 6805, 15)),
        ("npz/cora_ml.npz", (2995, 8158, 2879, 7)),
        ("npz/polblogs.npz", (1490, 16_715, None, 2)),
        ("npz/minesweeper.npz", (10_000, 39_402, 7, 2)),
        ("npz/chameleon_filtered.npz", (890, 8854, 2325, 5)),
        ("arxivai", (69_854, 696_819, None, 5)),
    ],
)
def test_graph_files(read, shared, path, expected):
    assert sizes(read(graph=shared / path)) == expected


@pytest.mark.parametrize(
    ("folder", "patterns", "options", "expected"),
    [
        ("facebook", "*target* *edges* *json", {"label": "page_type"}, (22_470, 170_823, 4714, 4)),
        ("twitch_engb", "*target* *edges* *json", {"label": "mature"}, (7126, 35_324, 3170, 2)),
        ("nba", "*csv *txt", {"label": "SALARY", "unlabelled": [-1]}, (403, 10_621, None, 2)),
        ("cora_parquet", "*nodes* *rels*", {"label": "subject"}, (2708, 5278, None, 7)),
        ("airports_usa", "*txt *edgelist", {}, (1190, 13_599, None, 4)),
    ],
)
def test_tables(read, shared, folder, patterns, options, expected):
    paths = [next((shared / "tables" / folder).glob(pattern)) for pattern in patterns.split()]
    graph = read(**dict(zip(["nodes", "edges", "features"], paths, strict=False)), **options)
    assert sizes(graph) == expected
    assert not any(graph.dropped.values())


def test_the_pickled_npz_is_refused(read, shared):
    with pytest.raises(UserError, match="convert it"):
        read(graph=shared / "npz/amazon_photo_pickled.npz")


@pytest.mark.parametrize(("name", "train", "gaps"), [("cora", 140, 0), ("citeseer", 120, 15)])
def test_public_splits(labels_of, read, shared, name, train, gaps):
    graph = read(graph=shared / "planetoid" / name)
    assert [(graph.parts == part).sum() for part in range(3)] == [train, 500, 1000]
    assert set(np.bincount(labels_of(graph)[graph.parts[0] == 0])) == {20}
    assert (labels_of(graph) == -1).sum() == gaps


def test_cora(classes_of, labels_of, read, shared):
    cora = read(graph=shared / "linqs/cora.tgz")
    assert sizes(cora) == (2708, 5278, 1433, 7)
    assert (cora.features.nnz, len(cora.edges)) == (49_216, 5429)
    assert cora.edges[:2].tolist() == [[163, 402], [163, 659]]
    assert dict(zip(classes_of(cora), np.bincount(labels_of(cora)), strict=True)) == {
        "Case_Based": 298,
        "Genetic_Algorithms": 418,
        "Neural_Networks": 818,
        "Probabilistic_Methods": 426,
        "Reinforcement_Learning": 217,
        "Rule_Learning": 180,
        "Theory": 351,
    }
    pairs = np.unique(np.sort(cora.edges), axis=0)
    assert (pairs[:, 0] != pairs[:, 1]).all()
    assert np.bincount(pairs.ravel()).max() == 168
    assert np.equal(*labels_of(cora)[pairs.T]).mean() == pytest.approx(0.810, abs=5e-4)


@pytest.mark.parametrize("form", ["csv", "parquet", "xlsx"])
def test_cora_as_tables_gives_the_same_matrices(
    classes_of, labels_of, read, shared, tmp_path, form
):
    cora = read(graph=shared / "linqs/cora.tgz")
    words = cora.features[:, :25] if form == "xlsx" else cora.features  # a sheet is slow to write
    ids = np.array(cora.ids.to_pylist(), int)
    nodes = pd.DataFrame(words.toarray().astype(np.int8)).add_prefix("word ")
    nodes = nodes.assign(paper=ids, subject=np.array(classes_of(cora))[labels_of(cora)])
    edges = pd.DataFrame(ids[cora.edges], columns=["cited", "citing"])
    files = {role: tmp_path / f"{role}.{form}" for role in ("nodes", "edges")}
    for frame, path in zip((nodes, edges), files.values(), strict=True):
        getattr(frame, "to_excel" if form == "xlsx" else f"to_{form}")(path, index=False)

    graph = read(**files, label="subject")
    assert (graph.ids, classes_of(graph)) == (cora.ids, classes_of(cora))
    assert np.array_equal(graph.edges, cora.edges)
    assert np.array_equal(labels_of(graph), labels_of(cora))
    assert (prepare(graph).features != words).sum() == 0
