import shutil
from pathlib import Path

import numpy as np
import pytest

from gcnpipe import steps
from gcnpipe.core.errors import UserError
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.settings.recipes import RECIPES, find_recipe
from gcnpipe.settings.search.search import TuneParams, search
from gcnpipe.settings.search.space import STARTS, UNVARIED
from gcnpipe.settings.search.study import open_study
from gcnpipe.settings.search.trials import Trials
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.task import Task

PARAMS = TuneParams(trials=9, redraws=1, runs=2, minutes=1e6)  # the clock decides nothing


@pytest.fixture
def trials(make_job, monkeypatch, tmp_path):
    """Its own settings cannot learn, and every recipe is cut short."""
    monkeypatch.chdir(tmp_path)
    for name, recipe in RECIPES.items():
        monkeypatch.setitem(RECIPES, name, recipe._replace(train=recipe.train | {"epochs": 12}))
    return trials_of(make_job())


def trials_of(job):
    made = job.problem
    edges = EdgeList(np.transpose(made.inputs.adjacency.matrix.nonzero()), None)
    start = Settings.parse({"train": {"lr": 1e-9, "epochs": 12, "select": job.params.select}})
    seen = made.inputs.features, made.train, made.validation
    return Trials(Task(made.target), edges, np.empty(0, int), *seen, start)


def finished(trials, storage=None):
    done = open_study(trials, 0, storage).trials
    return [(t.params, t.value) for t in done if t.state.name in ("COMPLETE", "PRUNED")]


@pytest.mark.parametrize("at", [3, 8])
def test_an_interrupted_search_resumes_to_the_same_trials_and_winner(trials, monkeypatch, at):
    winner = search(trials, PARAMS, "straight.log")
    assert winner.train.lr > 1e-6
    assert winner.train.runs == 2

    real, calls = steps.train, []

    def train(*arguments, **options):
        calls.append(1)
        if len(calls) == at:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    monkeypatch.setattr(steps, "train", train)
    with pytest.raises(KeyboardInterrupt):
        search(trials, PARAMS)
    assert search(trials, PARAMS) == winner
    assert finished(trials) == finished(trials, "straight.log")
    assert len(calls) == 9 + 1 + 3  # the trials, the one cut short, and the finalists


@pytest.mark.parametrize(("task", "select"), [("multilabel", "micro_f1"), ("regression", "rmse")])
def test_a_search_beats_settings_that_cannot_learn_in_any_task(trials, make_job, task, select):
    winner = search(trials_of(make_job(task=task, select=select)), PARAMS.replace(trials=7))
    assert winner.train.lr > 1e-6
    assert winner.train.select == select


def test_a_search_killed_with_a_trial_in_the_queue_tries_each_recipe_once(trials):
    open_study(trials, 0, None).enqueue_trial({"recipe": STARTS[0]} | UNVARIED)
    search(trials, PARAMS.replace(trials=3, redraws=0))
    assert tuple(params["recipe"] for params, _ in finished(trials)) == STARTS[:3]


def test_workers_share_one_budget_through_a_database(trials):
    storage = "sqlite:///study.db"
    search(trials, PARAMS.replace(trials=4, redraws=0), storage)
    first = finished(trials, storage)
    search(trials, PARAMS.replace(trials=7, redraws=0), storage)
    assert (len(first), len(finished(trials, storage))) == (4, 7)
    assert finished(trials, storage)[:4] == first


def test_a_file_that_is_no_journal_is_left_alone(trials):
    Path("nodes.csv").write_text("id,label\n")
    with pytest.raises(UserError, match="not an Optuna journal"):
        search(trials, PARAMS, "nodes.csv")
    assert Path("nodes.csv").read_text() == "id,label\n"


@pytest.mark.parametrize(
    ("storage", "message"),
    [("torn.log", "torn.log is damaged. Delete it"), ("sqlite://a:b/c", "cannot be opened")],
)
def test_a_bad_storage_gives_one_clear_error(trials, storage, message):
    Path("torn.log").write_text('{"op_code":0,"wor\n{"op_code":0}\n')
    with pytest.raises(UserError, match=message):
        open_study(trials, 0, storage)


def test_a_resplit_keeps_the_labelled_nodes_and_the_class_sizes(trials):
    again = trials.resplit(0)
    assert sorted([*again.train.nodes, *again.validation.nodes]) == list(range(120))
    assert again.train.nodes.tolist() != trials.train.nodes.tolist()
    assert np.bincount(again.train.targets).tolist() == [10, 10, 10]
    for part in again.train, again.validation:
        np.testing.assert_array_equal(part.targets, part.nodes % 3)


@pytest.mark.parametrize("name", RECIPES)
def test_a_recipe_is_written_whole_and_keeps_comments_and_goals(name, tmp_path, monkeypatch):
    shutil.copy(Path(__file__).parents[2] / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    comments = Path("params.yaml").read_text().count("#")
    mine = Settings.parse({"normalize": {"features": "none"}, "train": {"seed": 7, "lr": 0.5}})
    mine.following(find_recipe("gcnii")).save()
    Settings.load().following(find_recipe(name)).save()
    written = Settings.load()
    assert written == mine.following(find_recipe(name))
    assert (written.normalize.features, written.train.seed) == ("none", 7)
    assert Path("params.yaml").read_text().count("#") == comments
