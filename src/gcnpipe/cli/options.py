"""What the subcommands' options share."""

from typing import Any

import typer


def file_option(text: str) -> Any:
    return typer.Option(help=text, metavar="FILE")
