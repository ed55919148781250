"""The commands and programs in the docs, as they are printed."""

import csv
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, NodeRegressor
from gcnpipe.core.params import read_params

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def clone(elsewhere):
    shutil.copytree(ROOT / "examples", elsewhere / "examples")
    (elsewhere / ".venv/bin").mkdir(parents=True)
    (elsewhere / ".venv/bin/activate").touch()  # the tests' own environment is on PATH already
    return elsewhere


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_walkthrough_which_begins_with_the_readmes_commands(clone):
    script = "".join(blocks("docs/walkthrough.md", "sh"))
    _, own_graph = blocks("README.md", "sh")
    for command in re.split("\n| && ", re.sub(" *#.*", "", own_graph).strip()):
        assert command.replace("../fraud", "../walkthrough") in re.split("\n| && ", script)

    said = clone.run("bash", "-e", "-c", script)
    project = replace(clone, root=clone.root.parent / "walkthrough")
    known, new = (rows(project / f"data/{name}predictions.csv") for name in ("", "new_"))
    assert [row["id"] for row in known + new[:8]] == [f"{number:04}" for number in range(1, 1509)]
    assert {row["split"] for row in new[8:]} == {"known"}
    assert (
        len(rows(project / "data/queue.csv")) == 200 > len(rows(project / "data/new_queue.csv")) > 8
    )
    assert json.loads(project.run("git", "show", "HEAD:metrics/test.json"))["roc_auc"] > 0.8
    assert "Split: by time" in said and "As the last `gcnpipe predict` scored it" in said
    assert (project / "data/explanation.png").exists()
    assert "model.kind" in said.rpartition("(95% interval ")[2]

    assert "new_predictions" not in project.run("git", "status", "--porcelain", "-uall")

    nodes = project / "new_accounts.csv"
    before = nodes.read_bytes()
    refusal = project.run("gcnpipe", "predict", "--nodes", nodes, "--out", nodes, fails=True)
    assert "holds something else" in refusal
    assert nodes.read_bytes() == before

    # Rows in another order, and a run that stops before training: the pieces no longer fit.
    header, *lines = (project / "accounts.csv").read_text().splitlines(keepends=True)
    (project / "accounts.csv").write_text("".join([header, *reversed(lines)]))
    assert "accounts.csv changed" in project.run("gcnpipe", "compare", "HEAD", fails=True)
    project.repro("prepare")
    assert "stopped halfway" in project.run("gcnpipe", "explain", "0003", fails=True)

    project.set(tune={"trials": 2, "redraws": 0})
    assert "model.kind: mlp -> gcn" in project.gcnpipe("tune")


def test_the_readmes_make_targets_exist(elsewhere):
    for line in blocks("README.md", "sh")[0].splitlines():
        make, target = line.split()[:2]
        assert ".venv/bin/" in elsewhere.run(make, "--dry-run", "-C", ROOT, target)


def test_the_examples_of_whole_graphs(clone, capsys):
    said = clone.run("bash", "-e", "-c", *blocks("docs/graphs.md", "sh"))
    project = replace(clone, root=clone.root.parent / "molecules")
    assert len(rows(project / "data/predictions.csv")) == 300
    assert [row["id"] for row in rows(project / "data/new_predictions.csv")][::5] == [
        "mol301",
        "mol306",
    ]
    assert json.loads((project / "metrics/folds.json").read_text())["accuracy"]["mean"] > 0.9
    assert "nodes:mol302/" in said
    assert "test graphs" in (project / "data/report.html").read_text("utf-8")
    with clone.entered():
        exec(*blocks("docs/graphs.md", "python"), {})
    assert float(capsys.readouterr().out) > 0.9


def test_the_python_examples(clone, capsys):
    program = "\n".join(blocks("README.md", "python") + blocks("docs/predictions.md", "python"))
    with clone.entered():
        exec(program, {})
    said = capsys.readouterr().out
    assert float(said.split()[0]) > 0.8
    assert "['no' 'yes']" in said


def test_the_python_examples_of_each_task(clone):
    with clone.entered():
        exec("\n".join(blocks("docs/tasks.md", "python")), names := {})
    assert names["regressor"].metrics_["r2"] > 0.7
    assert names["classifier"].metrics_["average_precision"] > 0.8


def made_by(clone, block):
    """The project that the `gcnpipe init` at the top of this block makes."""
    _, *arguments = shlex.split(block.replace("\\\n", "").splitlines()[0])
    clone.gcnpipe(*arguments)
    return replace(clone, root=(clone / arguments[1]).resolve())


def test_init_recognises_the_example_with_several_labels(clone):
    params = read_params(made_by(clone, blocks("docs/tasks.md", "sh")[1]) / "params.yaml")
    assert params["prepare"]["task"] == "multilabel"
    assert list(params["gate"]["at_least"]) == ["average_precision"]


def test_a_regression_project_goes_through_every_command_and_agrees_with_python(clone):
    project = made_by(clone, blocks("docs/tasks.md", "sh")[0])
    project.set(train={"runs": 2, "epochs": 20}, blend={"members": ["linear"]})
    project.repro()
    project.commit()
    assert "RMSE" in (project / "data/report.html").read_text("utf-8")

    flats, pairs = (pd.read_csv(clone / f"examples/flats/{n}.csv") for n in ("flats", "neighbours"))
    graph = Graph.from_frames(flats, pairs, label="rent")
    fitted = NodeRegressor(runs=2, epochs=20, members=["linear"]).fit(graph)
    written = pd.read_csv(project / "data/predictions.csv")
    pd.testing.assert_frame_equal(written, fitted.predict_table(), rtol=1e-5)
    assert project.metrics()["rmse"] == pytest.approx(fitted.metrics_["rmse"], rel=1e-4)

    late = flats[:2].drop(columns="rent").assign(flat=["N1", "N2"])
    late.to_csv(project / "late.csv", index=False)
    project.gcnpipe("predict", "--nodes", "late.csv")
    expected = fitted.predict(Graph.from_frames(late, known=fitted.ids_))
    new = pd.read_csv(project / "data/new_predictions.csv")
    np.testing.assert_allclose(new["predicted"], expected, rtol=1e-5)
    assert "area" in project.gcnpipe("explain", "F003")

    project.set(train={"epochs": 1}, blend={"members": []})
    project.repro("evaluate")
    assert "## Worse than" in project.gcnpipe("compare", "HEAD", "--fail-if-worse", fails=True)
    said = project.gcnpipe("gate", fails=True)
    assert said.count("gate failed") == 1 and re.search("rmse is .*, above the ceiling", said)
    plots = json.loads(project.run("dvc", "plots", "diff", "--json"))
    assert not plots.get("errors")
    for name, field in ("curves.csv", "validation_r2"), ("Loss", "validation_loss"):
        [drawn] = next(items for key, items in plots["data"].items() if key.endswith(name))
        assert len(drawn["revisions"]) == 2 and field in json.dumps(drawn)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
