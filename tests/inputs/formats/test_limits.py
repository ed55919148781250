import csv
import gzip
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits

TABLES = {"nodes": "id,label\na,x\nb,y\n", "edges": "a b\n"}
ZEROS = bytes(2 * limits.MIB)


def save_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.content", ZEROS)
        archive.writestr("a.cites", "")


def save_workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", ZEROS)


def save_npz(path):
    np.savez_compressed(path, edges=np.zeros(len(ZEROS), np.int8))


def save_gzip(path):
    path.write_bytes(gzip.compress(ZEROS))


def save_parquet(path):
    pq.write_table(pa.table({"a": np.zeros(len(ZEROS), np.int32)}), path)


@pytest.mark.parametrize(
    ("role", "name", "save"),
    [
        ("nodes", "a.csv.gz", save_gzip),
        ("features", "a.json.gz", save_gzip),
        ("graph", "a.tgz", save_gzip),
        ("graph", "a.zip", save_zip),
        ("graph", "a.npz", save_npz),
        ("nodes", "a.xlsx", save_workbook),
        ("edges", "a.parquet", save_parquet),
    ],
)
def test_expansion(read, tmp_path, monkeypatch, role, name, save):
    monkeypatch.setattr(limits, "FREE_EXPANSION", limits.MIB)
    save(path := tmp_path / name)
    with pytest.raises(UserError, match="100 times its size"):
        read(
            **{} if role == "graph" else {k: v for k, v in TABLES.items() if k != role},
            **{role: path},
        )


def test_a_huge_file_is_not_read(read, tmp_path):
    with (path := tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.MAX_DOCUMENT_BYTES + 1)
    with pytest.raises(UserError, match="limit of 512 MiB"):
        read(**TABLES, features=path)


def test_a_stray_cell_far_away(read, tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = "x"
    book.save(path := tmp_path / "far.xlsx")
    with pytest.raises(UserError, match="stray cells"):
        read(nodes=path, edges="a b\n")


def test_too_many_columns(read):
    with pytest.raises(UserError, match="50,000 columns"):
        read(nodes="1," * limits.MAX_COLUMNS + "1\n", edges="a b\n")


def test_the_csv_module_is_left_as_it_was(read):
    before = csv.field_size_limit()
    read(nodes=f"id,label,note\na,x,{'w' * 200_000}\nb,y,\n", edges="a,b\n")
    assert csv.field_size_limit() == before < 200_000
