"""The real calibrate and evaluate stages, git and DVC, around a model that is only simulated."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import typer
from markdown_it import MarkdownIt

from gcnpipe.cli.compare import compare
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_json, write_text
from gcnpipe.core.params import update_params
from gcnpipe.data.arrays import save_arrays
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.project import revisions
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.task import Task

STAGES = Path(__file__).parents[2] / "stages"
PIPELINE = """
stages:
  train: {cmd: train, params: [model], deps: [train.py], outs: [data/scores]}
  evaluate:
    cmd: evaluate
    deps: [data/scores]
    metrics: [{metrics/compare.json: {cache: false}}]
"""


def git(*arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)


def dvc(*arguments):
    command = [sys.executable, "-m", "dvc", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def run_stages(skill, kind="gcn", edges="edges", split_seed=0):
    labels = np.arange(1500) % 3
    logits = np.random.default_rng(0).normal(size=(1, 1500, 3)) + skill * np.eye(3)[labels]
    Predictions(logits.astype(np.float32), logits[0]).save(layout.SCORES)
    parts = np.sort(np.random.default_rng(split_seed).permutation(1500).reshape(3, -1))
    for name, nodes in zip(PART_NAMES, parts, strict=True):
        Examples(nodes, labels[nodes]).save(layout.SPLIT, name)
    update_params({"model": {"kind": kind}})
    write_text(layout.PREPARED / "edges.npz", edges)
    save_arrays(layout.EMBEDDING_MAP)
    for stage in ("calibrate", "evaluate"):
        runpy.run_path(STAGES / f"{stage}.py", run_name="__main__")


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    """A project in a subfolder of its repository, with results on the branch `base`."""
    root = tmp_path_factory.mktemp("repository")
    (root / "project").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path_factory.mktemp("dvc")))
        patch.setenv("DVC_NO_ANALYTICS", "1")
        patch.chdir(root / "project")
        git("init", "--initial-branch=base", "..")
        write_text(Path(".dvc/config"), "[core]\ncheck_update = false\n")
        write_text(Path(".gitignore"), "data/\n.dvc/cache/\n.dvc/tmp/\n")
        write_text(Path("dvc.yaml"), PIPELINE)
        write_text(Path("train.py"), "")
        write_text(
            layout.PARAMS, "model: {kind: gcn}\ntrain: {seed: 0}\ncalibrate: {coverage: 0.9}\n"
        )
        git("add", ".")
        git("commit", "-m", "No results yet")
        write_text(layout.PREPARED / "features.npz", "features")
        Task(Classes(names=["a", "b", "c"])).save(layout.PREPARED)
        write_json(layout.TRAIN_METRICS, {"best_epoch": 1})
        columns = "epoch,train_loss,validation_loss,train_accuracy,validation_accuracy"
        write_text(layout.CURVES, f"{columns}\n1,1,1,1,1\n")
        run_stages(skill=2)
        dvc("commit", "--force")
        git("add", ".")
        git("commit", "-m", "Results")
        yield root


@pytest.fixture
def project(committed, tmp_path, monkeypatch):
    """A copy to edit, whose results are taken to be up to date."""
    monkeypatch.chdir(shutil.copytree(committed, tmp_path / "copy") / "project")
    monkeypatch.setattr(revisions, "require_current_metrics", list)


@pytest.fixture
def clone(committed, tmp_path, monkeypatch):
    git("clone", str(committed), str(tmp_path / "clone"))
    monkeypatch.chdir(tmp_path / "clone" / "project")


def test_a_fresh_clone_with_no_remote_is_enough(clone, capsys):
    compare("origin/base", fail_if_worse=True)
    printed = capsys.readouterr().out
    assert printed.startswith("## Within noise of `origin/base`")
    assert "No params changed" in printed and "differ" not in printed


def test_stale_metrics_are_refused(clone):
    update_params({"model": {"kind": "mlp"}})
    write_text(Path("train.py"), "# edited")
    with pytest.raises(UserError, match=r"stale: params\.yaml:model, train\.py changed"):
        compare("base")


def test_the_record_stays_out_of_dvc_metrics(clone):
    assert "accuracy" not in dvc("metrics", "show")


def test_a_regression_fails_only_on_request(project, capsys):
    run_stages(skill=1, kind="mlp")
    compare("base")
    printed = " ".join(capsys.readouterr().out.split())
    assert "## Worse than `base`" in printed and "500 validation examples" in printed
    assert "| `model.kind` | `gcn` | `mlp` |" in printed
    with pytest.raises(typer.Exit):
        compare("base", test=True, fail_if_worse=True)
    assert "500 test examples" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "said", "unsaid"),
    [({"edges": "more"}, "data differ", "split"), ({"split_seed": 1}, "not paired", "data differ")],
)
def test_it_says_when_the_data_or_the_split_differ(project, capsys, change, said, unsaid):
    run_stages(skill=4, **change)
    compare("base", fail_if_worse=True)
    printed = capsys.readouterr().out
    assert "## Better than" in printed and said in printed and unsaid not in printed


def test_params_and_branch_names_stay_text(project, capsys):
    git("branch", "a|`<b>")
    update_params({"model": {"kind": "` | <img src=x>\n# ![a](b)", "empty": ""}})
    compare("a|`<b>")
    page = MarkdownIt("commonmark").enable("table").render(capsys.readouterr().out)
    assert "<img" not in page and "<b>" not in page and "<h1>" not in page
    assert "&lt;img src=x&gt;" in page and page.count("<table>") == 2


@pytest.mark.parametrize("rev", ["bsae", "", "--all", "^base", "base~1..base", "base; ls"])
def test_what_is_not_one_commit_is_refused(project, rev):
    with pytest.raises(UserError, match="is not a commit"):
        compare(rev)


def test_missing_or_damaged_results_name_the_remedy(project):
    with pytest.raises(UserError, match=r"'base~1' has no metrics.compare\.json.*dvc repro"):
        compare("base~1")
    write_text(layout.METRICS / "compare.json", "<<<<<<< HEAD")
    with pytest.raises(UserError, match=r"damaged.*dvc repro"):
        compare("base")
