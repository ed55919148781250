import shutil
from pathlib import Path

import numpy as np
import pytest

from gcnpipe.core.errors import UserError
from gcnpipe.settings.recipes import RECIPES, find_recipe
from gcnpipe.settings.search import search as searching
from gcnpipe.settings.search.search import TuneParams, search
from gcnpipe.settings.search.space import STARTS, UNVARIED
from gcnpipe.settings.search.study import open_study
from gcnpipe.settings.search.trials import Problem
from gcnpipe.settings.sections import Settings

PARAMS = TuneParams(trials=9, redraws=1, runs=2, minutes=1e6)  # the clock decides nothing


@pytest.fixture
def problem(make_task, monkeypatch, tmp_path):
    """Its own settings cannot learn, and every recipe is cut short."""
    monkeypatch.chdir(tmp_path)
    for name, recipe in RECIPES.items():
        monkeypatch.setitem(RECIPES, name, recipe._replace(train=recipe.train | {"epochs": 12}))
    task = make_task()
    edges = np.transpose(task.inputs.adjacency.matrix.nonzero())
    start = Settings.parse({"train": {"lr": 1e-9, "epochs": 12}})
    return Problem(
        edges, None, task.inputs.features, task.train, task.validation, task.classes, start
    )


def finished(problem, storage=None):
    trials = open_study(problem, 0, storage).trials
    return [(t.params, t.value) for t in trials if t.state.name in ("COMPLETE", "PRUNED")]


@pytest.mark.parametrize("at", [3, 8])
def test_an_interrupted_search_resumes_to_the_same_trials_and_winner(problem, monkeypatch, at):
    winner = search(problem, PARAMS, "straight.log")
    assert winner.train.lr > 1e-6
    assert winner.train.runs == 2

    real, calls = searching.fit, []

    def fit(*arguments, **options):
        calls.append(1)
        if len(calls) == at:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    monkeypatch.setattr(searching, "fit", fit)
    with pytest.raises(KeyboardInterrupt):
        search(problem, PARAMS)
    assert search(problem, PARAMS) == winner
    assert finished(problem) == finished(problem, "straight.log")
    assert len(calls) == 9 + 1 + 3  # the trials, the one cut short, and the finalists


def test_a_search_killed_with_a_trial_in_the_queue_tries_each_recipe_once(problem):
    open_study(problem, 0, None).enqueue_trial({"recipe": STARTS[0]} | UNVARIED)
    search(problem, PARAMS.replace(trials=3, redraws=0))
    assert tuple(params["recipe"] for params, _ in finished(problem)) == STARTS[:3]


def test_workers_share_one_budget_through_a_database(problem):
    storage = "sqlite:///study.db"
    search(problem, PARAMS.replace(trials=4, redraws=0), storage)
    first = finished(problem, storage)
    search(problem, PARAMS.replace(trials=7, redraws=0), storage)
    assert (len(first), len(finished(problem, storage))) == (4, 7)
    assert finished(problem, storage)[:4] == first


def test_a_file_that_is_no_journal_is_left_alone(problem):
    Path("nodes.csv").write_text("id,label\n")
    with pytest.raises(UserError, match="not an Optuna journal"):
        search(problem, PARAMS, "nodes.csv")
    assert Path("nodes.csv").read_text() == "id,label\n"


@pytest.mark.parametrize(
    ("storage", "message"),
    [("torn.log", "torn.log is damaged. Delete it"), ("sqlite://a:b/c", "cannot be opened")],
)
def test_a_bad_storage_gives_one_clear_error(problem, storage, message):
    Path("torn.log").write_text('{"op_code":0,"wor\n{"op_code":0}\n')
    with pytest.raises(UserError, match=message):
        open_study(problem, 0, storage)


def test_a_redraw_deals_the_same_labelled_nodes_anew(problem):
    dealt = problem.redrawn(0)
    assert sorted([*dealt.train.nodes, *dealt.validation.nodes]) == list(range(120))
    assert dealt.train.nodes.tolist() != problem.train.nodes.tolist()
    assert np.bincount(dealt.train.targets).tolist() == [10, 10, 10]
    for part in dealt.train, dealt.validation:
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
