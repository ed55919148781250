import os
from pathlib import Path

import pytest

from gcnpipe.core.files import atomic, atomic_files, committed, write_text

NAMES = ["a.json", "b/c.npz", "b/d.npz"]


def save(folder, text):
    with atomic_files(folder) as scratch:
        for name in NAMES:
            write_text(scratch / name, text)


def load(folder):
    with committed(folder) as saved:
        return {(saved / name).read_text() for name in NAMES}


def test_two_writers_of_one_file_do_not_meet(tmp_path):
    path = tmp_path / "answers.csv"
    with atomic(path) as slow:
        slow.write_text("slow")
        write_text(path, "quick")
        assert path.read_text() == "quick" and slow.match(".partial.*.csv")
    assert path.read_text() == "slow" and list(tmp_path.iterdir()) == [path]


def test_only_scratch_files_abandoned_long_ago_are_cleared(tmp_path):
    old, recent, theirs = (tmp_path / f".partial.{n}" for n in ("a" * 16, "b" * 16, "notes"))
    for path in old, recent, theirs:
        path.touch()
    for path in old, theirs:
        os.utime(path, (0, 0))
    write_text(tmp_path / "new", "")
    assert [path.exists() for path in (old, recent, theirs)] == [False, True, True]


@pytest.mark.parametrize("step", range(2 * len(NAMES)))
def test_a_set_of_files_is_whole_wherever_its_writer_stops(tmp_path, monkeypatch, step):
    save(tmp_path, "old")
    write_text(tmp_path / "b/notes.txt", "mine")
    left = iter(range(step))

    def replace(source, target):
        if next(left, None) is None:
            raise KeyboardInterrupt
        os.replace(source, target)  # noqa: PTH105

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace)
        save(tmp_path, "new")
    assert load(tmp_path) == {"old" if step < len(NAMES) else "new"}
    save(tmp_path, "newer")
    assert load(tmp_path) == {"newer"} and (tmp_path / "b/notes.txt").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {"a.json", "b"}
