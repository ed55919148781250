import os

import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import read_params
from gcnpipe.project import create
from gcnpipe.project.create import check_folder, create_project, upgrade_project
from gcnpipe.project.tools import git
from gcnpipe.sources.params import DataParams


@pytest.fixture(autouse=True)
def no_git_identity(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    (home / "config").write_text("[user]\nuseConfigOnly = true\n")
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(home / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"mine\r\n")
    return [folder / name for name in names]


def snapshot(paths):
    return {
        p: p.is_dir() or (p.read_bytes(), p.stat().st_mtime_ns, p.stat().st_mode) for p in paths
    }


def test_a_new_project_is_a_clean_repository(tmp_path):
    create_project(tmp_path / "a/b", {}, {"train": {"seed": 3}})
    assert git(tmp_path / "a/b", "status", "--porcelain") == ""
    assert "dvc.yaml" in git(tmp_path / "a/b", "ls-tree", "--name-only", "HEAD")
    assert read_params(tmp_path / "a/b/params.yaml")["train"]["seed"] == 3


def test_the_users_files_are_neither_changed_nor_committed(tmp_path):
    theirs = write(tmp_path, "data/raw/my [2] nodes.csv", "edges.csv", ".gitignore", "notes.txt")
    before = snapshot(theirs)
    inputs = {"nodes": theirs[0], "edges": theirs[1]}
    check_folder(tmp_path, inputs)
    create_project(tmp_path, inputs, {})
    assert snapshot(theirs) == before
    assert git(tmp_path, "status", "--porcelain").splitlines() == ["?? .gitignore", "?? notes.txt"]
    assert not git(tmp_path, "ls-files", "data", "edges.csv")
    assert DataParams.load(tmp_path / "params.yaml").files["nodes"] == "data/raw/my [2] nodes.csv"


def test_an_existing_repository_gets_no_commit(tmp_path):
    (graph,) = write(tmp_path, "graph.npz")
    git(tmp_path, "init")
    git(tmp_path, "add", "graph.npz")
    create_project(tmp_path, {"graph": graph}, {})
    assert git(tmp_path, "ls-files") == "graph.npz" and not git(tmp_path, "rev-list", "--all")
    assert (tmp_path / "dvc.yaml").exists()


@pytest.mark.parametrize(
    "name", ["params.yaml", "data/predictions.csv", "data/split/mine.csv", "metrics/test.json"]
)
def test_a_file_that_the_pipeline_would_replace_is_refused(tmp_path, name):
    write(tmp_path, name)
    with pytest.raises(UserError, match="would overwrite"):
        check_folder(tmp_path, {})


def test_an_input_folder_around_the_outputs_is_refused(tmp_path):
    with pytest.raises(UserError, match="inside its own input"):
        check_folder(tmp_path, {"graph": tmp_path / "data"})


@pytest.mark.parametrize("folder", ["new/project", "."])
def test_an_error_leaves_nothing_behind(tmp_path, monkeypatch, folder):
    def fail(*_):
        raise UserError("git failed")

    (graph,) = write(tmp_path, "data/graph.npz")
    before = snapshot(tmp_path.rglob("*"))
    monkeypatch.setattr(create, "_commit", fail)
    with pytest.raises(UserError):
        create_project(tmp_path / folder, {"graph": graph}, {})
    assert snapshot(tmp_path.rglob("*")) == before


def test_an_upgrade_fills_a_section_that_has_no_key_left(tmp_path):
    create_project(tmp_path, {}, {})
    (tmp_path / "params.yaml").write_text("calibrate:\n")
    assert upgrade_project(tmp_path) is None  # dvc.yaml needed no change
    assert read_params(tmp_path / "params.yaml")["calibrate"] == {"coverage": 0.9}
