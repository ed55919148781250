"""What reruns, what does not, and what comes out the same."""

import json
import signal
import subprocess

import pandas as pd
import pytest

TRAIN_ONWARD = {"train", "calibrate", "evaluate"}


def test_a_finished_pipeline_reruns_nothing_and_leaves_git_clean(project):
    assert project.repro() == project.stale() == set()
    assert project.run("git", "status", "--porcelain") == ""
    assert not project.run("git", "ls-files", "data")


def test_evaluate_does_not_wait_for_the_slow_stages(project):
    graph = project.run("dvc", "dag", "--dot", "evaluate")
    assert "calibrate" in graph and "visualize" in graph  # or the map would be another model's
    assert not [name for name in ("baselines", "report", "predict") if name in graph]


def test_a_section_makes_only_its_readers_stale(project):
    for change, readers in [
        ({"data": {"sha256": "a" * 64}}, {"download", "prepare"}),
        ({"prepare": {"columns": {"z": "ignore"}}}, {"prepare"}),
        ({"split": {"strategy": "fractions"}}, {"split"}),
        ({"normalize": {"adjacency": "random_walk"}}, {"normalize"}),
        ({"context": {"evidence": ["labels"]}}, {"context"}),
        ({"model": {"hidden": 5}}, {"train"}),
        ({"blend": {"members": ["trees"]}}, {"train"}),
        ({"train": {"seed": 1}}, {"train", "calibrate", "baselines"}),
        ({"calibrate": {"coverage": 0.6}}, {"calibrate", "baselines"}),
        ({"gate": {"min_accuracy": 0.1}}, set()),
    ]:
        project.run("git", "checkout", "params.yaml")
        project.set(**change)
        if change.keys().isdisjoint({"data", "prepare", "gate"}):
            readers |= {"cross_validate"}
        assert project.stale() == (readers and readers | {"report"})  # the report lists the params


def test_a_change_reruns_only_what_it_affects_and_changing_back_nothing(project):
    before = project.lock()
    project.set(data={"sha256": "a" * 64}, calibrate={"coverage": 0.6})
    assert project.repro("evaluate") == {"download", "prepare", "calibrate", "evaluate"}

    project.set(normalize={"adjacency": "random_walk"})
    assert project.repro("normalize") == {"normalize"}
    assert project.stale() & TRAIN_ONWARD == {"train"}

    project.set(prepare={"columns": {"z": "ignore"}})
    assert project.repro("normalize") == {"prepare", "split", "normalize"}

    drawn = set()
    for seed in 1, 2:  # a new split does not rerun normalize
        project.set(split={"strategy": "fractions", "seed": seed})
        assert project.repro("normalize") == {"split"}
        drawn.add((project / "data/split/train.npz").read_bytes())
    assert len(drawn) == 2 and project.stale() >= TRAIN_ONWARD

    project.run("git", "checkout", "params.yaml")
    assert project.repro() == set()
    assert project.lock() == before


def test_an_edit_reruns_only_the_stages_that_run_that_code(project):
    project.edit("src/gcnpipe/nn/layers/gcn.py", "import", "import ")
    assert project.stale() == {"train", "advance", "predict", "baselines", "cross_validate"}

    project.edit("src/gcnpipe/tasks/splits.py", "import", "import ")  # all stages share this
    project.repro("software")
    assert project.stale() >= {"prepare", "split", "normalize", *TRAIN_ONWARD}


def test_forced_runs_give_the_same_bytes_under_any_hash_seed(project):
    before = project.lock()
    project.environment["PYTHONHASHSEED"], project.warm = "2", False
    stages = {name for name in before["stages"] if "@" not in name}
    assert project.repro("--force") == stages - {"software"}
    assert project.lock() == before


def test_test_labels_reach_neither_model_nor_calibration_nor_predictions(project, built):
    nodes = project / "input/nodes.csv"
    shifted = str.maketrans("abc", "bca")
    rows = [row.rpartition(",") for row in nodes.read_text().splitlines(keepends=True)]
    nodes.write_text(
        "".join(f"{a},{b.translate(shifted) if a.endswith('test') else b}" for a, _, b in rows)
    )
    assert {"prepare", "split"} == project.repro("split")
    assert not {"context", "train"} & project.stale()

    stages = "normalize", "context", "train", "calibrate", "evaluate", "predict"
    assert project.repro("--force", "--single-item", *stages) == set(stages)
    for name in ("model.safetensors", "calibration.json", "embeddings.parquet"):
        assert (project / "data" / name).read_bytes() == (built / "data" / name).read_bytes()
    ours, theirs = (pd.read_csv(each / "data/predictions.csv") for each in (project, built))
    pd.testing.assert_frame_equal(ours.drop(columns="label"), theirs.drop(columns="label"))
    assert project.metrics()["accuracy"] < 0.3 < 0.7 < built.metrics()["accuracy"]


def test_diffs_work_between_branches_of_a_clone_with_no_remote(project):
    before = project.lock()
    project.run("git", "switch", "--create", "short")
    project.set(train={"epochs": 1})
    assert project.repro("evaluate") == TRAIN_ONWARD | {"advance", "visualize"}
    project.commit()
    weak = project.metrics()["accuracy"]
    project.run("git", "checkout", "main", "params.yaml")
    assert project.repro() == set() and project.lock() == before  # from the run cache
    project.run("git", "clone", "--branch", "main", ".", "../clone")
    project.root = project.root.parent / "clone"

    diff = json.loads(project.run("dvc", "metrics", "diff", "main", "origin/short", "--json"))
    assert diff["metrics/test.json"]["accuracy"]["new"] == weak < project.metrics()["accuracy"]
    plots = json.loads(project.run("dvc", "plots", "diff", "main", "origin/short", "--json"))
    assert not plots.get("errors")
    for name in ("Loss", "curves.csv", "confusion.csv", "curves.png"):
        drawn = next(items for key, items in plots["data"].items() if key.endswith(name))
        assert {rev for item in drawn for rev in item["revisions"]} == {"main", "origin/short"}


def test_a_temporary_experiment_runs_its_own_code(project):
    project.environment["PYTHONPATH"] = str(project / "src")  # as an editable install points here
    marker = "import sys; print('imported from', __file__, file=sys.stderr)\nclass DataParams"
    project.run("git", "rm", "-r", "--cached", "input")  # the data need not be in git
    project.run("git", "commit", "--message", "Untrack the data")
    project.edit("src/gcnpipe/inputs/sources/params.py", "class DataParams", marker)
    said = project.run("dvc", "exp", "run", "--temp", "download")
    assert f"imported from {project / '.dvc/tmp/exps'}" in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"train": {"epocs": 5}}, "train.epocs is not an option. Did you mean 'epochs'?"),
        ({"model": {"dropout": 1.5}}, "model.dropout cannot be 1.5"),
        ({"split": {"strategy": "classic"}}, "split."),
        ({"data": {"source": "citeseer", "files": {}}}, "citeseer.tgz: it is an HTML page"),
    ],
)
def test_a_mistake_gives_one_clear_error(project, tmp_path, change, message):
    (tmp_path / "citeseer.tgz").write_text("<html>Moved</html>")
    project.environment["GCNPIPE_MIRROR"] = str(tmp_path)
    project.set(**change)
    said = project.run("dvc", "repro", "train", fails=True)
    assert said.count("error: ") == 1 and message in said.partition("error: ")[2]


def test_a_stage_killed_midway_is_run_again(project, built):
    # The stage kills DVC and itself, once, after writing some of its outputs and before the rest.
    kill = "    if os.environ.get('KILL'):\n        os.killpg(0, signal.SIGKILL)\n"
    project.edit("stages/prepare.py", "    write_json(layout.", f"{kill}    write_json(layout.")
    project.edit("stages/prepare.py", "from gcnpipe", "import os, signal\nfrom gcnpipe")
    summary, labels = project / "metrics/data.json", project / "data/prepared/labels.npz"
    labels.unlink()
    project.warm = False
    killed = subprocess.run(
        ["dvc", "repro", "prepare"],
        cwd=project.root,
        env=project.env() | {"KILL": "1"},
        start_new_session=True,
        capture_output=True,
    )

    project.warm = True
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    assert labels.exists() and not summary.exists()
    assert project.repro() == {"prepare"}
    assert summary.read_bytes() == (built / "metrics/data.json").read_bytes()
