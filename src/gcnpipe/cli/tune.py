"""`gcnpipe tune`: search for the settings that suit this graph."""

from typing import Annotated

import typer

lazy from gcnpipe.core import layout
lazy from gcnpipe.project.tools import dvc
lazy from gcnpipe.settings.search.search import TuneParams, search
lazy from gcnpipe.settings.search.storage import database_errors
lazy from gcnpipe.settings.search.trials import Trials
lazy from gcnpipe.settings.settings import Settings
lazy from gcnpipe.tasks.task import Task
lazy from gcnpipe.training.process import reusing_memory


def tune(
    storage: Annotated[
        str | None,
        typer.Option(help="An Optuna database URL or journal file, to share between workers."),
    ] = None,
) -> None:
    """Search models and settings on the train and validation labels, and keep the winner."""
    params, start = TuneParams.load(), Settings.load()
    dvc(layout.PARAMS.parent, "repro", "split")  # never tune on what other params left behind
    if Task.load(layout.PREPARED).links:
        dvc(layout.PARAMS.parent, "repro", "context")
    with database_errors(storage), reusing_memory():
        winner = search(Trials.load(start), params, storage)
    print(*winner.save() or ["The settings in params.yaml won."], "Next: dvc repro", sep="\n")
