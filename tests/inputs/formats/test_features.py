import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe.core.errors import UserError

TABLES = {"nodes": "id,age,label\nb,1,x\na,2,y\nc,3,x\n", "edges": "a b\n"}
MATRIX = [[0, 1, 1], [1, 0, 0], [0, 0, 0]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.json", '{"a": [0], "extra": [0], "b": [2, 1, 2], "c": []}'),
        ("f.json", '\ufeff{"a": [0], "b": [2, 1]}'),
        ("f.json", "[[1, 2], [0], []]"),
        ("f.json", '{"c": [0, 0, 0], "a": [1, 0, 0], "b": [0, 1, 1]}'),
        ("f.txt", "0 1 1\n1 0 0\n0 0 0\n"),
        ("f.csv", "c,0,0,0\na,1,0,0\nb,0,1,1\n"),
        ("f.csv", "a,1,0,0\nb,0,1,1\n"),
    ],
)
def test_text_forms(read, tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8")
    graph = read(**TABLES, features=tmp_path / name)
    assert sp.csr_array(graph.features).toarray().tolist() == MATRIX
    assert graph.columns.column_names == ["age"]


def test_matrix_files(read, tmp_path):
    np.save(tmp_path / "dense.npy", MATRIX)
    np.savez(tmp_path / "dense.npz", MATRIX)
    sp.save_npz(tmp_path / "sparse.npz", sp.coo_matrix(MATRIX))
    for name in ("dense.npy", "dense.npz", "sparse.npz"):
        features = read(**TABLES, features=tmp_path / name).features
        assert features.dtype == np.float32
        assert sp.csr_array(features).toarray().tolist() == MATRIX


def test_a_table_joins_by_id_and_brings_no_label(read):
    graph = read(**TABLES, features="city,ID,label\nRome,a,y\nOslo,c,x\nLima,b,x\n")
    assert graph.columns.to_pydict() == {"age": [1, 2, 3], "city": ["Lima", "Rome", "Oslo"]}


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("f.json", '{"1": [0], "2": []}', "no features for 3 of the 3 nodes"),
        ("f.json", '{"a": [-1], "b": [], "c": []}', "holds -1"),
        ("f.json", '{"a": [99999999999], "b": [], "c": []}', "whole indices"),
        ("f.json", "[" * 100_000, "cannot be read as JSON"),
        ("f.csv", "1,2\n3,4\n", "2 rows for 3 nodes"),
        ("f.csv", "id,age\na,1\nb,2\nc,3\n", "two columns named 'age'"),
        ("f.csv", "id,size\na,1\nb,2\nc,3\nb,4\n", "lists the ID 'b' twice"),
    ],
    ids=range(7),
)
def test_faults(read, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read(**TABLES, features=tmp_path / name)


def test_any_column_may_hold_the_ids(read):
    graph = read(**TABLES, features="size,name\n0.5,a\n1.5,c\n2.5,b\n")
    assert graph.columns.to_pydict() == {"age": [1, 2, 3], "size": [2.5, 0.5, 1.5]}


@pytest.mark.parametrize("text", ["name,x\nA,1\nC,2\n7,2\n", "x,user_id\n1,7\n2,8\n2,9\n"])
def test_ids_that_do_not_match_are_not_joined_by_row(read, text):
    with pytest.raises(UserError, match=r"column '(name|user_id)' has no features for 3"):
        read(**TABLES, features=text)


def test_only_lists_of_indices_leave_the_width_open(read, tmp_path):
    (tmp_path / "f.json").write_text("[[1, 2], [0], []]")
    sp.save_npz(tmp_path / "f.npz", sp.csr_array(MATRIX))
    assert read(**TABLES, features=tmp_path / "f.json").indexed
    assert not read(**TABLES, features=tmp_path / "f.npz").indexed


def test_files_that_cannot_hold_what_is_named(read, tmp_path):
    with pytest.raises(UserError, match="Leave out --label"):
        read(graph=tmp_path / "graph.npz", label="foo")
    (both := tmp_path / "both.csv").write_text(TABLES["nodes"])
    with pytest.raises(UserError, match="sheets named 'nodes' and 'edges'"):
        read(nodes=both, edges=both)


def test_numbers_with_exponents_are_no_ids(read):
    graph = read(**TABLES, features="x,y\n1e-3,1\n2e-3,1\n3e-3,2\n")
    assert graph.columns["x"].to_pylist() == [0.001, 0.002, 0.003]


def test_a_split_in_a_features_table_is_no_feature(read):
    nodes, edges = "id,label\na,x\nb,y\nc,x\n", "from,to\na,b\n"
    graph = read(nodes=nodes, edges=edges, features="id,mass,set\nc,1,test\na,2,train\nb,3,val\n")
    assert (graph.columns.column_names, graph.parts.tolist()) == (["mass"], [[0, 1, 2]])


def test_a_database_null_is_missing_in_every_column(labels_of, read):
    graph = read(nodes="id,mass,town,label\na,\\N,\\N,x\nb,2,Ely,y\nc,3,Rye,\\N\n", edges="a,b\n")
    assert graph.columns.to_pydict() == {"mass": [None, 2, 3], "town": [None, "Ely", "Rye"]}
    assert labels_of(graph).tolist() == [0, 1, -1]


def test_each_files_encoding_is_recorded(classes_of, read):
    nodes, features = (
        "id,label\na,été\nb,thé\n".encode("utf-16"),
        "id,âge\na,1\nb,2\n".encode("utf-16"),
    )
    graph = read(nodes=nodes, edges="a,b\n", features=features)
    assert (classes_of(graph), set(graph.params.encodings)) == (
        ["thé", "été"],
        {"nodes", "features"},
    )
