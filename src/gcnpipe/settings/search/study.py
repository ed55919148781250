"""The Optuna study that holds a search's trials, so that it can be resumed or shared."""

import hashlib

import optuna
from optuna.trial import TrialState

from gcnpipe.core import layout
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.search.space import STARTS, UNVARIED
from gcnpipe.settings.search.storage import open_storage
from gcnpipe.settings.search.trials import Trials
from gcnpipe.training.checkpoints import code_digest

DONE = TrialState.COMPLETE, TrialState.PRUNED


def open_study(trials: Trials, seed: int, shared: str | None) -> optuna.Study:
    """The study is named after all that its scores depend on, so stale trials never count."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    about = trials.job(trials.start).fingerprint, trials.start, seed, RECIPES, code_digest()
    study = optuna.create_study(
        storage=open_storage(shared or str(layout.STUDIES / "journal.log")),
        study_name=hashlib.sha256(str(about).encode()).hexdigest()[:16],
        direction="maximize",
        pruner=optuna.pruners.MedianPruner(n_startup_trials=len(STARTS)),
        load_if_exists=True,
    )
    if not shared:  # with no other worker, a running trial is one that was interrupted
        for trial in study.get_trials(states=[TrialState.RUNNING]):
            study.tell(trial.number, state=TrialState.FAIL)
    return study


def next_trial(study: optuna.Study, seed: int) -> optuna.Trial:
    """Each recipe as it stands, then variations.

    The choice follows from the trials so far, so a resumed search goes on as if never stopped.
    """
    taken = study.get_trials(False, [*DONE, TrialState.RUNNING])
    tried = {trial.params.get("recipe") for trial in taken}
    untried = [name for name in STARTS if name not in tried]
    if untried and not study.get_trials(False, [TrialState.WAITING]):  # a killed search leaves one
        study.enqueue_trial({"recipe": untried[0]} | UNVARIED)
    seed = (seed + len(taken)) % 2**32
    study.sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=len(STARTS))
    return study.ask()
