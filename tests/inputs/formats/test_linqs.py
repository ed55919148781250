import tarfile
import zipfile

import pytest

from gcnpipe.core.errors import UserError

CONTENT = "b\t0\t1\t0\tTheory\n007\t1\t0\t2\tCase\n"


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "tiny").mkdir()
    (folder / "tiny.content").write_text(CONTENT)
    (folder / "tiny.cites").write_text("007\tb\nb\tb\nb\tgone\n")
    (folder / "._tiny.cites").write_text("what macOS adds")
    return folder


def test_folder_tar_and_zip_agree(classes_of, labels_of, read, folder, tmp_path):
    with tarfile.open(tgz := tmp_path / "tiny.tgz", "w:gz") as tar:
        tar.add(folder, "../outside")
    with zipfile.ZipFile(zipped := tmp_path / "tiny.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"deep/er/{file.name}")
    before = sorted(tmp_path.parent.rglob("*"))
    for path in (folder, folder / "tiny.content", tgz, zipped):
        graph = read(graph=path)
        assert graph.ids.to_pylist() == ["b", "007"]
        assert graph.features.toarray().tolist() == [[0, 1, 0], [1, 0, 2]]
        assert (labels_of(graph).tolist(), classes_of(graph)) == ([1, 0], ["Case", "Theory"])
        assert graph.edges.tolist() == [[1, 0], [0, 0]]
        assert graph.dropped == {"edges_to_absent_nodes": 1}
    assert sorted(tmp_path.parent.rglob("*")) == before


def test_real_numbers_spaces_and_crlf(read, folder):
    (folder / "tiny.content").write_bytes(b"b 0.5 -1 A\r\n\r\n007 100 00 B\r\n")
    assert read(graph=folder).features.toarray().tolist() == [[0.5, -1], [100, 0]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("tiny.content", CONTENT + "c\t1\tCase\n", "number of columns changed"),
        ("tiny.content", CONTENT + "c\t1\tx\t0\tCase\n", "could not convert"),
        ("tiny.content", CONTENT + "b\t1\t0\t0\tCase\n", "repeated"),
        ("tiny.content", "", "is empty"),
        ("tiny.cites", "b\n", "needs two IDs"),
        ("tiny.cites", "x\ty\n", "belong together"),
        ("other.cites", "", "2 .cites files"),
    ],
)
def test_faults(read, folder, name, text, message):
    (folder / name).write_text(text)
    with pytest.raises(UserError, match=message):
        read(graph=folder)


def test_a_page_in_place_of_an_archive(read, tmp_path):
    (page := tmp_path / "cora.tgz").write_text("<html>Not found</html>" * 50)
    with pytest.raises(UserError, match="cannot be read as a LINQS archive"):
        read(graph=page)
