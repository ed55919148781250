"""`gcnpipe gate`, and projects made by `gcnpipe init`, with real DVC."""

import json
import shutil
import sys
from dataclasses import replace

import pytest

from gcnpipe.core.params import read_params
from gcnpipe.project import recompute

OWN_FILES = ("--nodes", "nodes.csv", "--edges", "edges.csv", "--label", "kind", "--split", "part")


@pytest.fixture
def recomputed(built, monkeypatch):
    """Spare the gate its run. The next test shows that it would come out as `built` did."""
    monkeypatch.setattr(recompute, "recompute", lambda root: recompute.read_run(built.root))


def test_the_gate_passes_in_a_fresh_clone_and_changes_nothing(project):
    (project / "mine.yaml").write_text("greeting: hello\n")
    project.edit("dvc.yaml", "\nstages:", "\nvars: [mine.yaml]\nstages:")
    project.commit()
    project.run("git", "clean", "-xdf", "data", ".dvc")
    assert "metrics are exact" in project.run("gcnpipe", "gate")
    assert project.run("git", "status", "--porcelain") == ""


def test_the_gate_fails_for_a_weak_model_and_its_stale_metrics(project):
    project.set(train={"epochs": 1, "lr": 1e-6})
    said = project.gcnpipe("gate", fails=True)
    assert "below the floor of 0.7" in said
    assert "stale. Changed since dvc.lock: the train params of stage train;" in said


def test_the_gate_fails_for_a_small_forgery_that_dvc_accepts(project, recomputed):
    forged = project.metrics() | {"macro_f1": project.metrics()["macro_f1"] + 0.005}
    (project / "metrics/test.json").write_text(json.dumps(forged))
    project.run("dvc", "commit", "--force")
    assert project.stale() == set()
    assert "not the ones that the pipeline writes" in project.gcnpipe("gate", fails=True)


def test_the_gate_allows_a_small_difference_after_training_elsewhere(project, recomputed):
    # Another CPU is played by a slightly different rate, of which dvc.lock keeps no trace.
    project.set(train={"lr": 0.01002})
    project.repro("evaluate")
    project.run("git", "checkout", "params.yaml")
    project.run("dvc", "commit", "--force")
    assert "within tolerance" in project.gcnpipe("gate")


def test_an_installed_wheel_gives_the_same_metrics_until_an_upgrade(built, elsewhere, tmp_path):
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps"]
    elsewhere.run(*pip, "--no-build-isolation", "--target", site, f"git+{built.root.as_uri()}")
    elsewhere.environment["PYTHONPATH"] = str(site)
    shutil.copytree(built / "input", elsewhere / "input")
    elsewhere.run("gcnpipe", "init", ".")
    shutil.copy(built / "params.yaml", elsewhere / "params.yaml")
    elsewhere.repro("evaluate")
    assert elsewhere.metrics() == built.metrics()
    assert elsewhere.repro("evaluate") == set()

    elsewhere.edit(site / "gcnpipe/core/layout.py", "Where", "Now, where")
    assert elsewhere.repro("split") >= {"prepare", "split"}
    assert "train" in elsewhere.stale()

    elsewhere.edit(site / "gcnpipe/template/dvc.yaml", "params: [split]", "params: [split, new]")
    elsewhere.edit(site / "gcnpipe/template/params.yaml", "gate:", "new:\n  key: 1\ngate:")
    assert "gcnpipe init . --upgrade" in elsewhere.run("dvc", "repro", fails=True)
    elsewhere.run("gcnpipe", "init", ".", "--upgrade")
    assert elsewhere.repro("split") == {"split"}
    expected = read_params(built / "params.yaml") | {"new": {"key": 1}}
    assert read_params(elsewhere / "params.yaml") == expected


def test_a_project_in_a_repository_follows_files_inside_and_outside_it(elsewhere, tmp_path):
    outer = replace(elsewhere, root=tmp_path / "outer")
    (outer / ".dvc").mkdir(parents=True)  # a DVC project itself
    (outer / ".gitignore").write_text("*.lock\n*.json\n")
    outer.run("git", "init")
    elsewhere.root = elsewhere.root.rename(outer / "ml")
    edges = (elsewhere / "edges.csv").rename(tmp_path / "my edges.csv")
    elsewhere.gcnpipe("init", ".", *OWN_FILES[:3], edges, *OWN_FILES[4:])
    elsewhere.repro("prepare")
    elsewhere.commit()
    assert not outer.run("git", "ls-files", "ml/nodes.csv", "ml/data")
    assert outer.run("git", "grep", "my edges").count("../../my edges.csv") >= 2
    assert str(tmp_path) not in outer.run("git", "show")
    before = json.loads((elsewhere / "metrics/data.json").read_bytes())

    for path, row in [(elsewhere / "nodes.csv", "new,1,1,1,1,test,a\n"), (edges, "new,n0\n")]:
        path.write_text(path.read_text() + row)
    elsewhere.run("dvc", "exp", "run", "--temp", "prepare")
    experiment = elsewhere.run("dvc", "exp", "list", "--sha-only").split()[-1]
    after = json.loads(elsewhere.run("git", "show", f"{experiment}:ml/metrics/data.json"))
    assert [after[key] - before[key] for key in ("nodes", "edge_rows")] == [1, 1]

    elsewhere.repro("prepare")
    assert json.loads((elsewhere / "metrics/data.json").read_bytes())["nodes"] == 151
    assert (elsewhere / "nodes.csv").read_text().endswith("new,1,1,1,1,test,a\n")
