"""Using what real DVC has built: in Python, and with `predict`, `explain` and `compare`."""

import errno
import shutil
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from planted import tables
from typer.testing import CliRunner

from gcnpipe import Graph, NodeClassifier, UserError
from gcnpipe.cli.main import app
from gcnpipe.core import layout
from gcnpipe.core.files import write_text
from gcnpipe.inputs.sources.own import checksums, record
from gcnpipe.models.gnn import GNNModel
from gcnpipe.project.trained import one_run

COMMANDS = ["predict --nodes late.csv", "explain n7"]


@pytest.fixture
def inside(project, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", project.env()["DVC_SITE_CACHE_DIR"])
    Path("late.csv").write_text("id,w,x,y,z\nlate,1,0,0,0\n")
    return project


def gcnpipe(command):
    return CliRunner().invoke(app, command, catch_exceptions=False).output


def reverse_rows(path):
    header, *rows = path.read_text().splitlines(keepends=True)
    path.write_text("".join([header, *reversed(rows)]))


def test_a_model_needs_neither_git_nor_dvc_and_says_when_its_data_is_old(inside, monkeypatch):
    for name in ".git", ".dvc":
        shutil.rmtree(name)
    Path("data/scores/.partial.left.npz").write_text("by a killed run")
    monkeypatch.setattr("subprocess.run", None)
    assert not [command for command in COMMANDS if "Note:" in gcnpipe(command)]

    reverse_rows(nodes := Path("input/nodes.csv"))
    for command in COMMANDS:
        assert "input/nodes.csv changed since the model was trained" in gcnpipe(command)
    write_text(record("nodes"), checksums(nodes))  # a run that stops after `watch`
    assert "the data changed since" in gcnpipe(COMMANDS[0])
    shutil.rmtree("input")
    assert "Note:" not in gcnpipe(COMMANDS[0])


def test_python_warns_of_old_data_too(project):
    with warnings.catch_warnings(action="error"):
        NodeClassifier.load(project.root)
    reverse_rows(project / "input/nodes.csv")
    with pytest.warns(UserWarning, match=r"input/nodes\.csv changed since the model was trained"):
        NodeClassifier.load(project / "data")


def test_parts_of_two_runs_are_refused(inside):
    reverse_rows(Path("input/nodes.csv"))
    inside.repro("prepare")
    Path("latest").symlink_to("data")
    for folder in ".", "data", "latest", inside.root:
        with pytest.raises(UserError, match=r"stopped halfway.*dvc repro"):
            NodeClassifier.load(folder)
    for command in COMMANDS:
        with pytest.raises(UserError, match="stopped halfway"):
            gcnpipe(command)


def test_a_run_that_starts_during_a_load_is_noticed(inside):
    with pytest.raises(UserError, match="being replaced"), one_run(Path()):
        layout.CALIBRATION.unlink()


def test_compare_needs_no_data_files(inside):
    shutil.rmtree("input")
    assert "Within noise" in gcnpipe("compare HEAD")


def test_a_loaded_project_fits_again_as_it_was_trained(inside):
    inside.set(train={"epochs": 1}, split={"strategy": "fractions"}, calibrate={"coverage": 0.5})
    loaded = NodeClassifier.load("data")
    before = loaded.predict_proba()
    assert (loaded.split["strategy"], loaded.coverage) == ("given", 0.9)
    tables = (pd.read_csv(f"input/{name}.csv") for name in ("nodes", "edges"))
    loaded.fit(Graph.from_frames(*tables, label="kind", split="part"))
    np.testing.assert_allclose(loaded.predict_proba(), before, atol=1e-5)


def test_a_save_on_a_full_disk_leaves_the_old_model(inside, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    folder, model = tmp_path / "saved", NodeClassifier.load(".")
    write_text(folder / ".partial.0a1b/classifier.json", "by a killed save")
    model.save(folder)
    write_text(folder / "prepared/notes.txt", "mine")
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    model.coverage = model.threshold = 0.5
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(GNNModel, "save", full)
        model.save(folder)
    assert {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()} == before
    model.save(folder)
    loaded = NodeClassifier.load(folder)
    assert loaded.coverage == loaded.threshold == 0.5
    assert (folder / "prepared/notes.txt").read_text() == "mine"


def test_a_blend_answers_alike_in_the_pipeline_in_python_and_for_new_nodes(inside):
    nodes, edges = tables("edge type")
    nodes.loc[270:, "area"] = None  # these hear every known label
    edges["weight"] = 1 + np.arange(len(edges)) % 3
    late = pd.DataFrame({"from": "late", "to": ["c1", "c2"], "channel": "fax", "weight": 2})
    frames = {"input/nodes": nodes, "input/edges": edges, "links": late}
    for name, frame in (frames | {"late": pd.DataFrame({"id": ["late"], "beds": [1]})}).items():
        frame.to_csv(f"{name}.csv", index=False)
    inside.set(prepare={"label": "area"})
    gcnpipe("recipe blend")
    inside.set(train={"epochs": 5, "runs": 1})
    assert inside.repro("predict") >= {"context", "train", "predict"}

    ours = NodeClassifier.load(".")
    assert ours.members == ["linear", "trees", "trees_without_labels"]
    ours.fit(
        Graph.from_frames(
            *map(pd.read_csv, ["input/nodes.csv", "input/edges.csv"]), label="area", split="part"
        )
    )
    new = Graph.from_frames(pd.read_csv("late.csv"), late, known=ours.ids_)
    for _ in range(2):  # the second run replaces the first one's file
        gcnpipe("predict --nodes late.csv --edges links.csv")
    for path, which in (layout.PREDICTIONS, None), (layout.NEW_PREDICTIONS, new):
        table = ours.predict_table(which)
        written = pd.read_csv(path, nrows=len(table))  # the affected nodes come after the new
        assert list(written) == list(table) and written["predicted"].equals(table["predicted"])
        np.testing.assert_allclose(written["p_rural"], table["p_rural"], atol=1e-5)
    assert "among" in gcnpipe("explain c280")
    with pytest.raises(UserError, match="holds something else"):
        gcnpipe("predict --nodes late.csv --out links.csv")
