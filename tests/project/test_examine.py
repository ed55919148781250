"""A project remembers its data's shape."""

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gcnpipe.cli.main import app
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_json
from gcnpipe.core.params import read_params
from gcnpipe.data.schema import PrepareParams
from gcnpipe.features.prepare import prepare
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.params import DataParams

RNG = np.random.default_rng(0)
NODES = pd.DataFrame(
    {
        "tree": [f"t{number}" for number in range(200)],
        "girth": RNG.normal(size=200).round(2),
        "soil": RNG.choice(["clay", "loam"], 200),
        "health": RNG.choice(["sick", "well", "?"], 200),
    }
)
FILES = ["--nodes", "trees.csv", "--edges", "roots.csv", "--label", "health"]


def init(*arguments):
    return CliRunner().invoke(app, ["init", ".", *arguments], catch_exceptions=False).output


def stage(nodes):
    """What the prepare stage makes of a refreshed file."""
    nodes.to_csv("trees.csv", index=False)
    graph = read_graph(DataParams.load().paths(), PrepareParams.load())
    return prepare(graph, graph.params)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gcnpipe.project.examine._gate", lambda choices: {})  # it would train
    NODES[:150].to_csv("trees.csv", index=False)
    (tmp_path / "roots.csv").write_text("from,to\nt1,t2\nt2,t3\n")
    assert "The label '?' is taken to mean unlabelled" in init(*FILES)


def test_more_rows_and_another_spelling_just_work():
    prepared = stage(NODES.replace({"well": "WELL", "?": "NULL"}))
    assert (len(prepared.graph), prepared.graph.classes) == (200, ["sick", "well"])
    assert prepared.params.columns == PrepareParams.load().columns


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (NODES.assign(height=1.5), "'height' is new"),
        (NODES.assign(fold=["train", "test"] * 100), "'fold' is new"),
        (NODES.drop(columns="girth"), "'girth' is gone"),
        (NODES.assign(soil=NODES["girth"] * 2), "'soil' held words and now holds numbers"),
        (NODES.replace({"?": "felled"}), "has not seen: 'felled'"),
    ],
)
def test_a_change_stops_the_run_until_it_is_accepted(nodes, message):
    with pytest.raises(UserError, match=f"{message}.*init . --accept"):
        stage(nodes)
    init("--accept")
    kinds = stage(nodes).params.columns
    assert kinds["soil"] == ("category" if "clay" in set(nodes["soil"]) else "number")
    assert "fold" not in kinds


def test_a_column_that_later_copies_the_label_stops_the_run():
    soil = NODES["health"].map({"sick": "clay", "well": "loam", "?": "loam"})
    with pytest.raises(UserError, match="'soil' merely restates"):
        stage(NODES.assign(soil=soil))


def test_an_option_given_twice_is_refused():
    with pytest.raises(UserError, match="--edges is given twice"):
        init(*FILES, "--edges", "more.csv")


def test_an_older_project_keeps_its_classes_and_weights(tmp_path):
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().partition("prepare:")[0] + "prepare: {label: health}")
    write_json(tmp_path / "metrics/data.json", {"class_counts": {"?": 1, "sick": 1, "well": 1}})
    init("--upgrade")
    assert stage(NODES).graph.classes == ["?", "sick", "well"]
    assert read_params()["normalize"]["weight_unit"] == 1
