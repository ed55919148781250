import os

import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import read_params
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.project import create
from gcnpipe.project.create import check_folder, create_project, upgrade_project
from gcnpipe.project.template import PLOT_TEMPLATE, dump_yaml, load_yaml, project_files
from gcnpipe.project.tools import git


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
    theirs = write(tmp_path, "data/raw/my [2] nodes.csv", "edges.csv", "notes.txt")
    (rules,) = write(tmp_path, ".gitignore")
    before = snapshot(theirs)
    inputs = {"nodes": theirs[0], "edges": theirs[1]}
    check_folder(tmp_path, inputs)
    create_project(tmp_path, inputs, {})
    assert snapshot(theirs) == before and rules.read_bytes().startswith(b"mine\r\n")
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
    assert read_params(tmp_path / "params.yaml")["calibrate"]["coverage"] == 0.9


def test_an_upgrade_keeps_the_gnn_alone(tmp_path):
    create_project(tmp_path, {}, {})
    (tmp_path / "params.yaml").write_text("prepare: {label: y}\nmodel: {kind: sage}\n")
    upgrade_project(tmp_path)
    params = read_params(tmp_path / "params.yaml")
    assert params["context"]["evidence"] == params["blend"]["members"] == []
    assert params["model"]["kind"] == "sage"


@pytest.mark.parametrize("rules", ["", "*.lock\n*.json\nplots/\n", "models/churn/*"])
def test_a_project_in_a_repository_travels_with_it(tmp_path, rules):
    outer, folder = tmp_path / "outer", tmp_path / "outer/models/churn"
    parts, _ = write(folder, "users/part-0.parquet", ".gitignore")
    (edges,) = write(tmp_path, "exports/calls.csv")
    (outer / ".gitignore").write_text(rules)
    git(outer, "init")
    create_project(folder, {"nodes": parts.parent, "edges": edges}, {})
    write(folder, "dvc.lock", "metrics/test.json", "metrics/plots/curves.csv")
    create._commit(outer, [".gitignore"])
    git(outer, "add", "--all")
    create._commit(outer, [])
    git(tmp_path, "clone", "outer", "clone")

    clone = tmp_path / "clone/models/churn"
    assert not (folder / ".git").exists() and not (clone / "users").exists()
    kept = ["dvc.yaml", "dvc.lock", "metrics/test.json", "metrics/plots/curves.csv", PLOT_TEMPLATE]
    assert all((clone / name).exists() for name in kept)
    files = DataParams.load(clone / "params.yaml").files
    assert files == {"nodes": "users", "edges": "../../../exports/calls.csv"}
    write(clone, "users/part-1.parquet", "data/predictions.csv", "metrics/.partial.0a.json")
    assert git(clone, "status", "--porcelain") == ""


@pytest.mark.parametrize("rule", ["scratch/", "trial/", "/scratch/*"])
def test_a_folder_that_the_repository_ignores_gets_its_own(tmp_path, rule):
    (tmp_path / ".gitignore").write_text(rule)
    git(tmp_path, "init")
    create_project(tmp_path / "scratch/trial", {}, {})
    assert "dvc.yaml" in git(tmp_path / "scratch/trial", "ls-tree", "--name-only", "HEAD")
    assert git(tmp_path, "status", "--porcelain") == "?? .gitignore"


def test_a_link_in_the_project_stays_in_the_path(tmp_path):
    write(tmp_path, "mount/graph.npz", "project/notes.txt")
    (tmp_path / "project/input").symlink_to(tmp_path / "mount")
    create_project(tmp_path / "project", {"graph": tmp_path / "project/input/graph.npz"}, {})
    assert DataParams.load(tmp_path / "project/params.yaml").files == {"graph": "input/graph.npz"}


def test_an_upgrade_keeps_what_the_user_added(tmp_path):
    create_project(tmp_path, {}, {})
    wanted = load_yaml(project_files()["dvc.yaml"])
    wanted["stages"]["upload"] = {"cmd": "send ${bucket}", "deps": ["data/predictions.csv"]}
    wanted["stages"]["notify"] = {"foreach": ["a", "b"], "do": {"cmd": ["echo ${item}"]}}
    wanted["plots"].extend(["costs.csv", {"Lift": {"y": {"lift.csv": "lift"}}}])
    wanted.update(vars=[{"bucket": "b"}], artifacts={"model": {"path": "data/model.safetensors"}})
    old = dump_yaml(wanted).replace("stage calibrate", "stage calibrate --old")
    old = old.replace("stages:", "stages:\n  gone: {cmd: python -m gcnpipe.project.stage gone}")
    (tmp_path / "dvc.yaml").write_text(old)
    (tmp_path / PLOT_TEMPLATE).write_text("{}")

    assert upgrade_project(tmp_path).read_text() == old
    assert read_params(tmp_path / "dvc.yaml") == wanted
    assert (tmp_path / PLOT_TEMPLATE).read_text("utf-8") == project_files()[PLOT_TEMPLATE]
    before = snapshot([tmp_path / "dvc.yaml", tmp_path / ".gitignore"])
    assert upgrade_project(tmp_path) is None and snapshot(before) == before


def test_an_upgrade_never_replaces_a_users_stage_of_the_same_name(tmp_path):
    create_project(tmp_path, {}, {})
    path = tmp_path / "dvc.yaml"
    path.write_text(path.read_text().replace("-m gcnpipe.project.stage report", "mine.py"))
    with pytest.raises(UserError, match="stage of your own named 'report'"):
        upgrade_project(tmp_path)
    assert "mine.py" in path.read_text()


def test_an_upgrade_makes_no_output_of_a_users_file(tmp_path):
    create_project(tmp_path, {}, {})
    path = tmp_path / "dvc.yaml"
    write(tmp_path, "data/lists/mine.txt", "data/report.html")
    assert upgrade_project(tmp_path) is None
    path.write_text(older := path.read_text().replace(", data/lists]", "]"))
    with pytest.raises(UserError, match="lists exists, and the new pipeline would overwrite it"):
        upgrade_project(tmp_path)
    assert path.read_text() == older
