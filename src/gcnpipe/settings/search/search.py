"""Try settings, then have the leaders prove themselves on splits they were not chosen on."""

import time
from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
import optuna
from msgspec import Meta
from optuna.trial import TrialState

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import Count, CountOrZero, Positive, Section, Seed
from gcnpipe.core.progress import progress
from gcnpipe.settings.search.space import draw, is_varied, settings_for
from gcnpipe.settings.search.study import DONE, next_trial, open_study
from gcnpipe.settings.search.trials import Trials
from gcnpipe.settings.settings import Settings
from gcnpipe.training.fit import Watcher
from gcnpipe.training.loop import Epoch, Run
from gcnpipe.training.memory_plan import make_plan

_FINALISTS = 3
_SEARCH_SHARE = 0.65  # of the time; the rest is for the finals
_SMOOTHING = 10  # epochs


class TuneParams(Section, frozen=True):
    section: ClassVar[str] = "tune"

    seed: Seed = 0
    trials: Count = 24
    minutes: Positive = 5.0
    redraws: CountOrZero = 3
    runs: Annotated[int, Meta(ge=1, le=1000)] = 4


def search(trials: Trials, params: TuneParams, shared: str | None = None) -> Settings:
    """The start, with the best GNN. `shared` is a storage that other workers may be using too."""
    started, budget = time.monotonic(), 60 * params.minutes
    make_plan(trials.job(trials.start))  # or a bad param would pass for bad trials
    study = open_study(trials, params.seed, shared)
    with progress(None, "trials", total=params.trials, unit="trial") as bar:
        while True:
            done = len(study.get_trials(False, DONE))
            bar.update(done - bar.n)
            if done >= params.trials or time.monotonic() > started + _SEARCH_SHARE * budget:
                break
            _try(next_trial(study, params.seed), trials, _until(started + _SEARCH_SHARE * budget))
            if study.get_trials(False, [TrialState.COMPLETE]):
                bar.set_postfix_str(f"best {trials.start.train.select} {abs(study.best_value):.3f}")
    winner = _finals(study, trials, params, _until(started + budget))
    winner = replace(winner, context=trials.start.context, blend=trials.start.blend)
    ensemble = replace(winner, train=winner.train.replace(runs=params.runs))
    try:
        make_plan(trials.job(ensemble))
    except UserError:  # so many runs' scores would not fit the memory
        return winner
    return ensemble


def selection_score(history: list[Epoch]) -> float:
    """The best mean over several epochs running. A single best epoch is partly luck."""
    window = min(_SMOOTHING, len(history))
    return float(
        np.convolve([e.selection_score for e in history], np.ones(window), "valid").max() / window
    )


class _OutOfTime(Exception):
    pass


def _until(deadline: float) -> Watcher:
    def watch(run: Run) -> None:
        if time.monotonic() > deadline:
            raise _OutOfTime

    return watch


def _try(trial: optuna.Trial, trials: Trials, clock: Watcher) -> None:
    choice = draw(trial)

    def watch(run: Run) -> None:
        clock(run)
        third, rest = divmod(len(run.history), max(1, run.job.params.epochs // 3))
        if not rest:
            trial.report(selection_score(run.history), third)
            if is_varied(choice) and trial.should_prune():  # a recipe may be a slow starter
                raise optuna.TrialPruned

    try:
        curves = trials.run(settings_for(choice, trials.start), watch)
    except _OutOfTime:  # a later search tries it again
        trial.study.tell(trial, state=TrialState.FAIL)
    except optuna.TrialPruned, UserError:  # too weak, too large, or it diverged
        trial.study.tell(trial, state=TrialState.PRUNED)
    else:
        trial.study.tell(trial, selection_score(curves))


def _finals(study: optuna.Study, trials: Trials, params: TuneParams, watch: Watcher) -> Settings:
    """The top of many trials is partly the one that best fits the validation nodes' noise.

    So the best trials are retrained on new train/validation splits, and their means decide.
    In a blend, the blend's scores do: a GNN is worth what it adds to the other members.
    """
    ranked = sorted(study.get_trials(False, [TrialState.COMPLETE]), key=lambda t: -t.values[0])
    if not ranked:
        raise UserError("no trial finished. Check that `dvc repro train` does; raise tune.minutes.")
    finalists = [settings_for(trial.params, trials.start) for trial in ranked[:_FINALISTS]]
    blended = bool(trials.start.blend.members)
    # A trial's own score counts for one split. In a blend it only breaks a tie, by the order.
    totals = np.array([0.0 if blended else trial.values[0] for trial in ranked[:_FINALISTS]])

    for number in progress(range(params.redraws), "finals", unit="split"):
        resplit = trials.resplit(params.seed + number)
        try:
            if blended:
                totals += resplit.blended(finalists, watch)
            else:
                totals += [selection_score(resplit.run(each, watch)) for each in finalists]
        except _OutOfTime, UserError:
            break
    return finalists[totals.argmax()]
