"""`gcnpipe explain`: what drove one prediction."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
lazy from gcnpipe.project.explaining import explain_link, explain_node
lazy from gcnpipe.project.trained import predicts_links
lazy from gcnpipe.reports import explanation, plots


def explain(
    node_id: Annotated[str, typer.Argument(metavar="ID", help="As in data/predictions.csv.")],
    target_id: Annotated[
        str | None,
        typer.Argument(metavar="[TARGET]", help="Links: the other end; else its best suggestion."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, max=40, help="How many of each to list.")] = 10,
    picture: Annotated[Path, typer.Option(help="The PNG to write.")] = layout.EXPLANATION,
) -> None:
    """Name the neighbours and the features that drove a prediction."""
    if picture.suffix.lower() != ".png":
        raise UserError(f"--picture {picture} must end in .png.")
    if picture.exists() and picture.resolve() != layout.EXPLANATION.resolve():
        raise UserError(f"{picture} exists and stays. Name another file with --picture.")
    for given in node_id, target_id or "":
        try:
            given.encode()
        except UnicodeEncodeError:
            raise UserError(
                f"the ID {os.fsencode(given)!r} is not UTF-8 text. Copy it from "
                f"{layout.PREDICTIONS}."
            ) from None
    if predicts_links():
        worded = [explain_link(node_id, target_id)]
    elif target_id is not None:
        raise UserError("the model is not for links, so give one ID.")
    else:
        worded = explain_node(node_id)
    plots.save(explanation.as_picture(worded, top), picture)
    texts = [explanation.as_text(each, top) for each in worded]
    print(*texts, f"The picture is in {picture}.", sep="\n\n")
