"""The `gcnpipe` command. Each subcommand imports the library only when it runs."""

from importlib import metadata
from typing import Annotated

import typer

from gcnpipe.cli.compare import compare
from gcnpipe.cli.explain import explain
from gcnpipe.cli.gate import gate
from gcnpipe.cli.init import init
from gcnpipe.cli.predict import predict
from gcnpipe.cli.recipe import recipe
from gcnpipe.cli.tune import tune
from gcnpipe.core.errors import exit_on_error

app = typer.Typer(
    help="Label every node of a graph. Start with `gcnpipe init DIR`, then `dvc repro` in DIR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (init, recipe, tune, compare, gate, predict):
    app.command()(command)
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
    with exit_on_error():
        app()
