"""JSON Lines, folders of parts, and archives."""

import gzip
import io
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.steps import prepare

NODES = pd.DataFrame(
    {"id": ["p", "q", "r"], "age": [3, 4, 5], "town": ["Åre", "a/b", None], "label": list("xyx")}
)
EDGES = pd.DataFrame({"source": ["p", "q"], "target": ["q", "r"], "weight": [2, 3]})


def lines(frame, path):
    frame.to_json(path, orient="records", lines=True)


def parts(write):
    def save(frame, folder):
        folder.mkdir()
        for junk in ("_SUCCESS", ".part-9.crc"):
            (folder / junk).write_text("junk")
        for number, rows in {8: frame[:0], 9: frame[:1], 10: frame[1:]}.items():
            write(rows, folder / f"part-{number}")

    return save


def partitioned(frame, folder):
    keys = [name for name in ("age", "town", "weight") if name in frame]
    frame.to_parquet(folder, partition_cols=keys, index=False)


SAVED_AS = {
    "json lines": lines,
    "json array": lambda frame, path: frame.to_json(path, orient="records", indent=2),
    "parquet parts": parts(pd.DataFrame.to_parquet),
    "csv parts": parts(lambda frame, path: frame.to_csv(path, index=False, compression="gzip")),
    "json parts": parts(lines),
    "hive partitions": partitioned,
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_each_export_is_the_same_graph(labels_of, read, tmp_path, save):
    frames = {"nodes": NODES, "edges": EDGES, "features": NODES[["id"]].assign(size=[0.5, 1, 2])}
    for role, frame in frames.items():
        if role == "features" and save is partitioned:
            save = SAVED_AS["parquet parts"]
        save(frame, tmp_path / role)
    graph = read(**{role: tmp_path / role for role in frames})
    assert (graph.ids.to_pylist(), labels_of(graph).tolist()) == (["p", "q", "r"], [0, 1, 0])
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0, 1], [1, 2]], [2, 3])
    columns = {"age": [3, 4, 5], "town": ["Åre", "a/b", None], "size": [0.5, 1, 2]}
    assert graph.columns.to_pydict() == columns


def test_json_keeps_long_ids_and_takes_gaps_and_records(read):
    nodes = (
        f'{{"id": {2**70 + 1}, "label": "x", "home": {{"floor": 2}}, "age": NaN}}\n\n'
        '{"label": "y", "id": "2020-01-01", "home": null, "age": " 1.5"}'
    )
    graph = read(nodes=nodes, edges=f"{2**70 + 1},2020-01-01\n")
    assert graph.ids.to_pylist() == [str(2**70 + 1), "2020-01-01"]
    assert graph.columns.to_pydict() == {"home.floor": [2, None], "age": [None, 1.5]}


def test_json_lists_are_read_as_in_parquet(read, tmp_path):
    frame = NODES[["id", "label"]].assign(
        tags=[["a b", "é"], ["é"], ["a b"]], place=[[0.5, 1], [2.5, 3], [1, 0.25]]
    )
    frame.to_parquet(tmp_path / "typed")
    lines(frame, tmp_path / "text")
    typed, text = (read(nodes=tmp_path / name, edges="p q\n") for name in ("typed", "text"))
    features = [prepare(graph).features for graph in (typed, text)]
    assert features[0].shape[1] >= 4 and (features[0] != features[1]).sum() == 0


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ('{"id": 1}\n{"id": \n', "line 2 is not a whole JSON object"),
        ('{"nodes": [{"id": 1}], "links": []}', "JSON, but not a table"),
    ],
)
def test_json_that_is_no_table(read, nodes, message):
    with pytest.raises(UserError, match=message):
        read(nodes=nodes, edges="1 2\n")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.csv": "id,label\np,x\n", "b.csv": "source,target\np,p\n"}, "is not one table"),
        ({"a.csv": "id,label\np,x\n", "_delta_log": ""}, "Delta Lake"),
        ({"_SUCCESS": ""}, "holds no part file"),
    ],
)
def test_a_folder_that_is_no_table(read, tmp_path, files, message):
    (folder := tmp_path / "export").mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read(nodes=folder, edges="p p\n")


def test_partitioned_nodes_are_not_numbered_by_row(read, tmp_path):
    nodes = pd.DataFrame({"rent": [0.5, 1.5, 2.5], "label": list("yxy")})
    nodes.to_parquet(tmp_path / "shops", partition_cols=["label"])
    with pytest.raises(UserError, match="has no column of IDs"):
        read(nodes=tmp_path / "shops", edges="0 1\n1 2\n")


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return content.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w") as archive:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


@pytest.mark.parametrize("role", ["nodes", "graph"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"shops.csv": "", "sales.csv": ""}), "archive of shops.csv, sales.csv.*unpack"),
        (tarred({"shops.csv": ""}), "is an archive"),
        (zipped({"mimetype": "", "content.xml": ""}), r"OpenDocument file \(.ods\)"),
    ],
    ids=["zip", "tar", "ods"],
)
def test_an_archive_is_named_for_what_it_is(read, role, content, message):
    with pytest.raises(UserError, match=message):
        read(**{role: content}, **{"edges": "a b\n"} if role == "nodes" else {})


def test_a_graph_files_name_does_not_matter(read, tmp_path):
    linqs = {"g.content": "0\t1\ta\n1\t0\tb\n", "g.cites": "0\t1\n"}
    np.savez(arrays := io.BytesIO(), edges=[[0, 1]], y=[0, 1])
    (folder := tmp_path / "downloaded").mkdir()
    for content in arrays.getvalue(), zipped(linqs), tarred(linqs), gzip.compress(tarred(linqs)):
        (folder / "4711").write_bytes(content)
        assert read(graph=folder).edges.tolist() == [[0, 1]]
