"""The docs' examples run as they are printed, and the reference pages leave nothing out."""

import csv
import inspect
import io
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer.main
import yaml

import gcnpipe
from gcnpipe import Graph, NodeClassifier, NodeRegressor
from gcnpipe.cli.main import app
from gcnpipe.core.errors import UserError
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.gate import flatten
from gcnpipe.models.members import MEMBERS
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.settings.recipes import RECIPES

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", text(page), re.DOTALL)


def section(page, heading):
    return text(page).split(f"\n## {heading}\n")[1].split("\n## ")[0]


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def clone(elsewhere):
    shutil.copytree(ROOT / "examples", elsewhere / "examples")
    return elsewhere


def beside(clone, name):
    return replace(clone, root=clone.root.parent / name)


def shell(project, *script):
    """What these blocks print. A `gcnpipe` command runs in this process, which is quicker."""
    said = ""
    for line in re.split("\n| && ", "".join(script).replace("\\\n", "").strip()):
        program, *arguments = shlex.split(line)
        if program == "cd":
            project = replace(project, root=(project / arguments[0]).resolve())
        elif program == "gcnpipe":
            said += project.gcnpipe(*arguments)
        else:
            said += project.run("sh", "-c", line)
    return said


def python(project, page):
    """The names that the page's Python defines."""
    with project.entered():
        exec("\n".join(blocks(page, "python")), names := {})
    return names


def post(service, body):
    statuses = []
    request = {"wsgi.input": io.BytesIO(body.encode()), "CONTENT_LENGTH": str(len(body.encode()))}
    [answer] = service(request, lambda status, headers: statuses.append(status))
    return statuses[0], json.loads(answer)


def test_the_readme_repeats_the_guides_examples(elsewhere):
    install, commands = blocks("README.md", "sh")[0].split("\n", 1)
    assert install.startswith("make install") and commands == blocks("docs/classes.md", "sh")[0]
    assert blocks("README.md", "python") == blocks("docs/numbers.md", "python")
    targets = set(re.findall(r"`make (\w+)`", text("README.md") + text("docs/development.md")))
    elsewhere.run("make", "--dry-run", "-C", ROOT, *targets)


def test_the_guide_to_classes_then_sharing_and_serving_its_project(clone):
    said = shell(clone, *blocks("docs/classes.md", "sh"))
    project = beside(clone, "fraud")
    known, new = (rows(project / f"data/{name}predictions.csv") for name in ("", "new_"))
    assert [row["id"] for row in known + new[:8]] == [f"{number:04}" for number in range(1, 1509)]
    assert {row["split"] for row in new[8:]} == {"known"}
    assert (
        len(rows(project / "data/queue.csv")) == 200 > len(rows(project / "data/new_queue.csv")) > 8
    )
    assert json.loads(project.run("git", "show", "HEAD:metrics/test.json"))["roc_auc"] > 0.8
    assert "Split: by time" in said and "As the last `gcnpipe predict` scored it" in said
    assert "device:d0017" in said and (project / "data/explanation.png").exists()
    assert "data/" not in project.run("git", "status", "--porcelain", "-uall")

    shell(project, *blocks("docs/team.md", "sh"))
    teammate = beside(clone, "teammate")
    assert (teammate / "data/report.html").exists() and (teammate / "accounts.csv").exists()
    assert "Within noise" in teammate.gcnpipe("compare", "origin/HEAD", "--fail-if-worse")
    limits, workflow = map(yaml.safe_load, blocks("docs/team.md", "yaml"))
    assert limits["gate"]["at_least"].keys() <= flatten(teammate.metrics()).keys()
    assert {"run": "gcnpipe gate"} in workflow["jobs"]["gate"]["steps"]

    service, [request] = (
        python(teammate, "docs/service.md")["app"],
        blocks("docs/service.md", "json"),
    )
    status, [answer] = post(service, request)
    assert (status, answer["id"]) == ("200 OK", "1501") and 0 < answer["p_yes"] < 1
    status, answer = post(service, request.replace("347.25", '"plenty"'))
    assert status == "400 Bad Request" and "plenty" in answer["error"]
    assert len(NodeClassifier.load(clone.root.parent / "fraud-model").predict()) == 1500

    with (project / "accounts.csv").open("a") as file:
        file.write("1600,2026-01-01,1,app,rent,\n")
    with pytest.raises(UserError, match=r"accounts\.csv changed"):
        project.gcnpipe("compare", "HEAD")


def test_the_guide_to_links(clone):
    said = shell(clone, *blocks("docs/links.md", "sh"))
    project = beside(clone, "friends")
    suggestions = rows(project / "data/predictions.csv")
    assert list(suggestions[0]) == ["source", "target", "score", "rank"]
    assert len(suggestions) == 400 * 10 and len(rows(project / "data/scored_pairs.csv")) == 20
    assert "p401" in {row["source"] for row in rows(project / "data/new_predictions.csv")}
    assert project.metrics()["recall_at_10"] > 0.4 and "A link from p401" in said
    assert "hidden links" in (project / "data/report.html").read_text("utf-8")


def test_the_guide_to_whole_graphs_with_folds(clone):
    script = "".join(blocks("docs/graphs.md", "sh"))
    said = shell(clone, script.replace("--label toxic", "--label toxic --folds 2"))
    project = beside(clone, "molecules")
    assert len(rows(project / "data/predictions.csv")) == 300
    new = [row["id"] for row in rows(project / "data/new_predictions.csv")]
    assert new == [f"mol{number}" for number in range(301, 307)]
    assert json.loads((project / "metrics/folds.json").read_text())["accuracy"]["mean"] > 0.9
    assert "nodes:mol302/" in said
    assert "test graphs" in (project / "data/report.html").read_text("utf-8")


def test_the_guide_to_several_labels_as_far_as_init(clone):
    shell(clone, blocks("docs/labels.md", "sh")[0].removesuffix("dvc repro\n"))
    params = read_params(beside(clone, "amenities") / "params.yaml")
    assert params["prepare"]["task"] == "multilabel"
    assert list(params["gate"]["at_least"]) == ["average_precision"]


def test_the_guide_to_numbers_with_a_small_model_agrees_with_python(clone):
    shell(clone, blocks("docs/numbers.md", "sh")[0].removesuffix("dvc repro\n"))
    project = beside(clone, "rents")
    project.set(train={"runs": 2, "epochs": 20}, blend={"members": ["linear"]})
    project.repro()
    assert "RMSE" in (project / "data/report.html").read_text("utf-8")

    flats, pairs = (pd.read_csv(project / f"{name}.csv") for name in ("flats", "neighbours"))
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

    project.set(tune={"trials": 1, "redraws": 0})
    assert "train.runs: 2 -> 4" in project.gcnpipe("tune")


@pytest.mark.parametrize(
    ("page", "name", "metric", "floor"),
    [
        ("classes", "classifier", "roc_auc", 0.8),
        ("labels", "classifier", "average_precision", 0.8),
        ("numbers", "regressor", "r2", 0.7),
        ("links", "predictor", "recall_at_10", 0.4),
        ("graphs", "classifier", "accuracy", 0.9),
        ("python", "classifier", "roc_auc", 0.5),
    ],
)
def test_the_python_examples(clone, page, name, metric, floor):
    assert python(clone, f"docs/{page}.md")[name].metrics_[metric] > floor


def test_every_option_is_in_its_commands_section():
    for name, command in typer.main.get_command(app).commands.items():
        options = {o for each in command.params for o in each.opts + each.secondary_opts}
        listed = set(re.findall(r"--[a-z][a-z-]*", section("docs/cli.md", name)))
        assert listed == {option for option in options if option.startswith("--")}


def test_every_key_is_in_its_section_with_its_default():
    for name, defaults in read_params(ROOT / "params.yaml").items():
        table = re.findall(r"^\| (`.*?`) \| `(.*?)` \|", section("docs/params.md", name), re.M)
        listed = {k: yaml.safe_load(v) for keys, v in table for k in re.findall(r"\w+", keys)}
        assert listed == defaults


@pytest.mark.parametrize(
    ("page", "names"), [("params", RECIPES), ("blend", MEMBERS), ("method", ARCHITECTURES)]
)
def test_every_recipe_member_and_architecture_is_named(page, names):
    assert not [name for name in names if f"`{name}`" not in text(f"docs/{page}.md")]


@pytest.mark.parametrize("name", gcnpipe.__all__)
def test_every_public_method_is_named_with_its_arguments(name):
    page = text("docs/python.md")
    assert f"`{name}`" in page
    for base in getattr(gcnpipe, name).__mro__:
        for key, member in vars(base).items() if base.__module__.startswith("gcnpipe.api") else ():
            function = getattr(member, "__func__", member)
            if isinstance(member, property) and not key.startswith("_"):
                assert f"`{key}`" in page
            elif inspect.isfunction(function) and not key.startswith("_"):
                wanted = list(inspect.signature(function).parameters)[1:]
                signatures = re.findall(rf"[`.]{key}\((.*?)\)`", page)
                assert wanted in [re.findall(r"(?:^|, )\**(\w+)", s) for s in signatures], key


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
