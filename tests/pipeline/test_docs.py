"""The commands and programs in the docs, as they are printed."""

import csv
import json
import re
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest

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
        assert command.replace("../fraud", "../walkthrough") in script.splitlines()

    said = clone.run("bash", "-e", "-c", script)
    project = replace(clone, root=clone.root.parent / "walkthrough")
    known, new = (rows(project / f"data/{name}predictions.csv") for name in ("", "new_"))
    assert [row["id"] for row in known + new] == [f"{number:04}" for number in range(1, 609)]
    assert json.loads(project.run("git", "show", "HEAD:metrics/test.json"))["roc_auc"] > 0.85
    assert (project / "data/explanation.png").exists()
    assert "memo: " in said
    assert "model.kind" in said.rpartition("(95% interval ")[2]

    assert "new_predictions" not in project.run("git", "status", "--porcelain", "-uall")

    project.set(tune={"trials": 2, "redraws": 0})
    assert "model.kind: mlp -> gcn" in project.run("gcnpipe", "tune")

    nodes = clone / "examples/fraud/new_accounts.csv"
    before = nodes.read_bytes()
    refusal = project.run("gcnpipe", "predict", "--nodes", nodes, "--out", nodes, fails=True)
    assert "holds something else" in refusal
    assert nodes.read_bytes() == before

    # Rows in another order, and a run that stops before training: the pieces no longer fit.
    project.run("git", "checkout", "params.yaml")
    project.repro("evaluate")
    header, *lines = (clone / "examples/fraud/accounts.csv").read_text().splitlines(keepends=True)
    (clone / "examples/fraud/accounts.csv").write_text("".join([header, *reversed(lines)]))
    assert "accounts.csv changed" in project.run("gcnpipe", "compare", "HEAD", fails=True)
    project.repro("prepare")
    assert "stopped halfway" in project.run("gcnpipe", "explain", "0003", fails=True)


def test_the_readmes_make_targets_exist(elsewhere):
    for line in blocks("README.md", "sh")[0].splitlines():
        make, target = line.split()[:2]
        assert ".venv/bin/" in elsewhere.run(make, "--dry-run", "-C", ROOT, target)


def test_the_python_examples(clone):
    program = "\n".join(blocks("README.md", "python") + blocks("docs/predictions.md", "python"))
    said = clone.run(sys.executable, "-c", program)
    assert float(said.split()[0]) > 0.8
    assert "['no' 'yes']" in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
