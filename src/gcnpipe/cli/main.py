"""The `gcnpipe` command. Every other module of this folder holds one command of its own name."""

import pkgutil
from importlib import import_module

import typer

from gcnpipe import cli
from gcnpipe.core.errors import exit_on_error

app = typer.Typer(
    help="Label every node of a graph. Start with `gcnpipe init DIR`, then `dvc repro` in DIR.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for name in (module.name for module in pkgutil.iter_modules(cli.__path__)):
    if name != "main":
        settings = {"ignore_unknown_options": name == "explain"}  # an ID may be -5
        app.command(context_settings=settings)(getattr(import_module(f"gcnpipe.cli.{name}"), name))


def main() -> None:
    with exit_on_error():
        app()
