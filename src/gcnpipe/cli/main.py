"""The `gcnpipe` command. Each subcommand imports the library only when it runs."""

import atexit
import os
import sys
from importlib import metadata
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from gcnpipe.cli.compare import compare
from gcnpipe.cli.explain import explain
from gcnpipe.cli.gate import gate
from gcnpipe.cli.init import init
from gcnpipe.cli.predict import predict
from gcnpipe.cli.recipe import recipe
from gcnpipe.cli.tune import tune
from gcnpipe.core.errors import UserError, exit_on_error
from gcnpipe.core.imports import speed_up_imports
from gcnpipe.training.process import set_environment


class _Command(TyperCommand):
    """Refuses an option that is given twice, where the last would quietly replace the first."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            if given.count(option) > 1 and not option.multiple:
                remedy = "Join the files into one." if option.metavar == "FILE" else "Keep one."
                raise UserError(f"{option.opts[0]} is given twice, and takes one value. {remedy}")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="Predict for nodes, links or whole graphs. "
    "Start with `gcnpipe init DIR`, then `dvc repro` in DIR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (init, recipe, tune, compare, gate, predict):
    app.command(cls=_Command)(command)
app.command(context_settings={"ignore_unknown_options": True})(explain)  # an ID may be -5


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gcnpipe {metadata.version('gcnpipe')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    speed_up_imports()
    set_environment()
    with exit_on_error():
        app()


def run() -> None:
    """The installed command. After a success it skips Python's teardown: 0.2 s, with torch."""
    succeeded = False

    @atexit.register  # now, so that the libraries' own exit handlers come before it
    def leave() -> None:
        if succeeded:
            sys.stdout.flush()
            os._exit(0)

    try:
        main()
    except SystemExit as end:
        succeeded = not end.code
        raise
