"""A project remembers its data's shape."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from gcnpipe.cli.main import app
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_json
from gcnpipe.core.params import read_params
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.steps import prepare

RNG = np.random.default_rng(0)
NODES = pd.DataFrame(
    {
        "tree": [f"t{number}" for number in range(200)],
        "girth": RNG.normal(size=200).round(2),
        "soil": RNG.choice(["clay", "loam"], 200),
        "health": RNG.choice(["sick", "well", "?"], 200),
    }
)
ROOTS = pd.DataFrame(RNG.choice(NODES["tree"][:150], (600, 2)), columns=["from", "to"])
FILES = ["--nodes", "trees.csv", "--edges", "roots.csv", "--label", "health"]


def init(*arguments):
    return CliRunner().invoke(app, ["init", ".", *arguments], catch_exceptions=False).output


def stage(nodes):
    """What the prepare stage makes of a refreshed file."""
    nodes.to_csv("trees.csv", index=False)
    graph = read_graph(DataParams.load().paths(), PrepareParams.load())
    return prepare(graph)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gcnpipe.project.examine._gate", lambda choices: {})  # it would train
    NODES[:150].to_csv("trees.csv", index=False)
    (tmp_path / "roots.csv").write_text("from,to\nt1,t2\nt2,t3\n")
    assert "The label '?' is taken to mean unlabelled" in init(*FILES)


def test_more_rows_and_another_spelling_just_work():
    prepared = stage(NODES.replace({"well": "WELL", "?": "NULL"}))
    assert (len(prepared.graph), prepared.params.classes) == (200, ["sick", "well"])
    assert prepared.params.columns == PrepareParams.load().columns


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        (NODES.assign(height=1.5), "'height' is new"),
        (NODES.assign(fold=["train", "test"] * 100), "'fold' is new"),
        (NODES.assign(test_mask=[0, 1] * 100), "'test_mask' is new"),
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
    with pytest.raises(UserError, match="--features is given twice"):
        init(*FILES, "--features", "one.npy", "--features", "more.npy")


def test_an_older_project_keeps_its_classes_and_weights(tmp_path):
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().partition("prepare:")[0] + "prepare: {label: health}")
    write_json(tmp_path / "metrics/data.json", {"class_counts": {"?": 1, "sick": 1, "well": 1}})
    init("--upgrade")
    assert stage(NODES).params.classes == ["?", "sick", "well"]
    assert read_params()["normalize"]["weight_unit"] == 1


def test_an_older_project_that_never_ran_keeps_its_classes(tmp_path):
    params = tmp_path / "params.yaml"
    params.write_text(params.read_text().partition("prepare:")[0] + "prepare: {label: health}")
    assert init("--upgrade").endswith("  dvc repro\n")
    assert stage(NODES).params.classes == ["?", "sick", "well"]


def test_an_ignored_column_may_change_freely():
    init("--accept", "--ignore", "soil")
    assert stage(NODES.assign(soil=NODES["girth"] * 2)).encoders.names == ["girth"]
    init("--accept")
    assert PrepareParams.load().columns["soil"] == "ignore"


@pytest.mark.parametrize(("cell", "held"), [("north", "one value"), (None, "nothing")])
def test_a_column_that_begins_to_vary_stops_the_run(cell, held):
    NODES.assign(side=cell).to_csv("trees.csv", index=False)
    init("--accept")
    assert "side" not in stage(NODES.assign(side=cell)).encoders.columns
    varied = NODES.assign(side=["north", "south"] * 100)
    with pytest.raises(UserError, match=f"'side' held {held} and now holds words"):
        stage(varied)
    init("--accept")
    assert stage(varied).params.columns["side"] == "category"


def test_new_edge_weights_stop_the_run(tmp_path):
    (tmp_path / "roots.csv").write_text("from,to,weight\nt1,t2,2\nt2,t3,5\n")
    with pytest.raises(UserError, match=r"'edges\.weight' is new"):
        stage(NODES)
    init("--accept")
    assert stage(NODES).graph.weights.tolist() == [2, 5]


def test_a_quantity_may_take_new_values_but_no_words():
    nodes = NODES.assign(age=RNG.uniform(1, 300, 200).round(1))
    nodes.to_csv("trees.csv", index=False)
    assert "The task or the split has changed" in init("--accept", "--label", "age")
    assert read_params()["train"]["select"] in ("rmse", "mae")
    assert stage(nodes.assign(age=nodes["age"] * 9)).params.task == "regression"
    with pytest.raises(UserError, match="'old', not a number"):
        stage(nodes.assign(age=["old", *nodes["age"][1:]]))


def test_a_new_label_among_several_stops_the_run():
    nodes = NODES.assign(pests=RNG.choice(["ant", "moth", "ant|moth"], 200))
    nodes.to_csv("trees.csv", index=False)
    init("--accept", "--label", "pests")
    nodes.loc[:9, "pests"] = "ant|mite"
    with pytest.raises(UserError, match="has not seen: 'mite'"):
        stage(nodes)
    init("--accept")
    assert stage(nodes).labelled.target.names == ["ant", "mite", "moth"]


def test_label_columns_may_be_added_and_taken_away():
    nodes = NODES.assign(**{pest: RNG.integers(0, 2, 200) for pest in ("ant", "mite", "moth")})
    nodes.to_csv("trees.csv", index=False)
    for labels in (["ant", "mite"], ["ant", "mite", "moth"], ["moth", "ant"]):
        init("--accept", "--label", ",".join(labels))
        prepared = stage(nodes)
        assert prepared.labelled.target.names == labels
        assert not set(labels) & set(prepared.encoders.names)


def test_a_stopped_stage_says_how_to_get_the_old_model_back(tmp_path):
    (tmp_path / "dvc.lock").write_text("stages: {prepare: {outs: [{path: data/prepared}]}}")
    stage_file = runpy.run_path(str(Path(__file__).parents[2] / "stages/prepare.py"))
    with (
        pytest.raises(UserError, match=r"(?s)is new.*`dvc checkout`"),
        stage_file["with_way_back"](),
    ):
        stage(NODES.assign(height=1.5))


def test_a_project_can_turn_to_links_and_back():
    ROOTS.to_csv("roots.csv", index=False)
    init("--accept", "--task", "links")
    assert stage(NODES).task.links and read_params()["blend"]["members"] == ["trees"]
    init("--accept", "--label", "health")
    assert stage(NODES).params.task == "classification"


def test_ignoring_the_time_column_makes_the_split_random():
    ROOTS.assign(day=pd.date_range("2020-01-01", periods=600)).to_csv("roots.csv", index=False)
    init("--accept", "--task", "links", "--time", "day")
    assert read_params()["split"]["strategy"] == "time"
    assert "earlier scores do not compare" in init("--accept", "--ignore", "day")
    assert read_params()["split"]["strategy"] == "fractions"


def test_accept_sets_the_folds_and_refuses_them_under_a_split_by_time():
    init("--accept", "--folds", "3")
    assert read_params()["folds"]["count"] == 3
    planted = pd.date_range("2020-01-01", periods=200).strftime("%F")
    NODES.assign(planted=planted).to_csv("trees.csv", index=False)
    with pytest.raises(UserError, match="Folds would mix"):
        init("--accept", "--time", "planted")
    init("--accept", "--time", "planted", "--folds", "0")
    assert read_params()["context"]["positions"] is False
