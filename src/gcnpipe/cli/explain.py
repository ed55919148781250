"""`gcnpipe explain`: what drove one prediction."""

import os
from pathlib import Path
from typing import Annotated

import typer

from gcnpipe.core import layout, spreadsheet
from gcnpipe.core.errors import UserError


def explain(
    node_id: Annotated[str, typer.Argument(help="As in data/predictions.csv.")],
    top: Annotated[int, typer.Option(min=1, max=40, help="How many of each to list.")] = 10,
    picture: Annotated[Path, typer.Option(help="The PNG to write.")] = layout.EXPLANATION,
) -> None:
    """Name the neighbours and the features that drove a node's prediction."""
    import numpy as np

    from gcnpipe.data.predictions import Predictions
    from gcnpipe.prediction import explain as reasons
    from gcnpipe.project.trained import load_predictor
    from gcnpipe.reports import explanation, plots

    if picture.suffix.lower() != ".png":
        raise UserError(f"--picture {picture} must end in .png.")
    if picture.exists() and picture.resolve() != layout.EXPLANATION.resolve():
        raise UserError(f"{picture} exists and stays. Name another file with --picture.")
    try:
        node_id.encode()
    except UnicodeEncodeError:
        raise UserError(
            f"the ID {os.fsencode(node_id)!r} is not UTF-8 text. Copy it from {layout.PREDICTIONS}."
        ) from None
    predictor = load_predictor()
    if predictor.ids.index(node_id).as_py() < 0:
        node_id = spreadsheet.from_text(node_id)
    if (node := predictor.ids.index(node_id).as_py()) < 0:
        raise UserError(f"no node has the ID {node_id!r}. {layout.PREDICTIONS} lists them all.")
    target, found = predictor.target, reasons.explain(predictor, node)

    shown = np.unique([node, *(cause.number for each in found for cause in each.neighbours)])
    predictions = predictor.with_every_label(Predictions.load(layout.SCORES))
    captions = target.captions(target.answer(predictions, shown))
    named = {n: (predictor.ids[n].as_py(), said) for n, said in zip(shown, captions, strict=True)}
    worded = [
        explanation.Worded(
            each, node_id, target.format_value, named, reasons.cause_names(predictor)
        )
        for each in found
    ]
    plots.save(explanation.as_picture(worded, top), picture)
    texts = [explanation.as_text(each, top) for each in worded]
    print(*texts, f"The picture is in {picture}.", sep="\n\n")
