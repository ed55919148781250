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
    from gcnpipe.prediction.predictor import Predictor
    from gcnpipe.project.status import note_edited_inputs
    from gcnpipe.project.trained import one_run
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
    with one_run(Path()):
        predictor, scores = Predictor.load(layout.DATA), Predictions.load(layout.SCORES)
    note_edited_inputs()
    if predictor.ids.index(node_id).as_py() < 0:
        node_id = spreadsheet.from_text(node_id)
    if (node := predictor.ids.index(node_id).as_py()) < 0:
        raise UserError(f"no node has the ID {node_id!r}. {layout.PREDICTIONS} lists them all.")
    found, classes = reasons.explain(predictor, node), predictor.ensemble.classes

    others = np.array([cause.number for cause in found.neighbours], int)
    calibration = predictor.calibration
    theirs = calibration.decide(calibration.apply(scores.probabilities(others)))
    named = {n: (predictor.ids[n].as_py(), classes[c]) for n, c in zip(others, theirs, strict=True)}
    worded = explanation.Worded(
        found, node_id, classes[found.predicted], named, predictor.encoders.names
    )
    plots.save(explanation.as_picture(worded, top), picture)
    print(f"{explanation.as_text(worded, top)}\n\nThe picture is in {picture}.")
