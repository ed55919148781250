import os
from pathlib import Path

import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_text
from gcnpipe.inputs.sources.own import as_watched, checksums, locate, record

FILES = ["ind.cora.x", "ind.cora.graph", "ind.other.x", "a.content", "a.cites", "set/y.npz"]


@pytest.mark.parametrize(
    ("path", "noticed"),
    [
        ("ind.cora", FILES[:2]),
        ("cora", FILES[:2]),
        ("ind.cora.x", FILES[:2]),
        ("a.content", FILES[3:5]),
        ("set", FILES[5:]),
        ("set/y.npz", FILES[5:]),
    ],
)
def test_an_edit_to_any_file_of_a_graph_changes_its_checksums(tmp_path, path, noticed):
    (tmp_path / "set").mkdir()
    for name in FILES:
        (tmp_path / name).write_text("before")
    for name in FILES:
        before = checksums(tmp_path / path)
        (tmp_path / name).write_text("after")
        assert (checksums(tmp_path / path) != before) == (name in noticed)


def test_a_missing_file_names_the_setting(tmp_path):
    with pytest.raises(UserError, match=r"nodes\.csv not found.*data\.files"):
        checksums(tmp_path / "nodes.csv")


@pytest.fixture(params=["people/day=1/part-0.parquet", "people"])
def watched(request, tmp_path, monkeypatch):
    """The paths of data.files once `watch` has run, and a file among them."""
    monkeypatch.chdir(tmp_path)
    write_text(file := Path("people/day=1/part-0.parquet"), "all the rows")
    write_text(record("nodes"), checksums(Path(request.param)))
    return {"nodes": Path(request.param)}, file


def test_an_input_rewritten_since_watch_is_not_read(watched):
    paths, file = watched
    file.write_text("all the")
    with pytest.raises(UserError, match=r"people.* changed after"), as_watched(paths):
        pytest.fail("read")
    file.write_text("all the rows")
    with as_watched(paths):
        assert file.read_text() == "all the rows"


@pytest.mark.parametrize("fails", [False, True])
def test_an_input_rewritten_and_restored_during_the_read_is_refused(watched, fails):
    paths, file = watched
    before = file.stat()
    with pytest.raises(UserError, match="changed while it was being read"), as_watched(paths):
        while file.stat().st_ctime_ns == before.st_ctime_ns:  # the clock moves in ticks
            file.write_text("all the rows")
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        if fails:
            raise ValueError("half a row")


def test_a_part_that_moves_to_another_partition_is_an_edit(tmp_path):
    write_text(tmp_path / "year=2020/part-0.parquet", "rows")
    before = checksums(tmp_path)
    (tmp_path / "year=2020").rename(tmp_path / "year=2021")
    assert checksums(tmp_path) != before


@pytest.mark.parametrize(("folder", "read"), [(".dvc/tmp/exps/1", "outer"), ("ml", "here")])
def test_only_an_experiment_reads_the_files_of_the_project_around_it(
    tmp_path, monkeypatch, folder, read
):
    write_text(tmp_path / "users.csv", "outer")
    write_text(tmp_path / folder / "users.csv", "here")
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.chdir(tmp_path / folder)
    assert locate("users.csv").read_text() == read
