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

    from gcnpipe.data.predictions import load_predictions
    from gcnpipe.prediction import explain as reasons
    from gcnpipe.project import last_update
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
    news = last_update.recall(predictor)
    ids, target = news.ids if news else predictor.ids, predictor.target
    if ids.index(node_id).as_py() < 0:
        node_id = spreadsheet.from_text(node_id)
    if news and (place := ids.take(news.given).index(node_id).as_py()) >= 0:
        node = int(news.given[place])  # a new whole graph may have a known one's name
    else:
        news, ids = None, predictor.ids
        node = ids.index(node_id).as_py()
    scorer = news.scorer if news else predictor.scorer_of(node)
    if not 0 <= node < scorer.size or scorer.sets[node]:
        raise UserError(
            f"no node that is predicted for has the ID {node_id!r}. {layout.PREDICTIONS} lists "
            "them, and for a new node `gcnpipe predict` must come first."
        )
    if news:
        print("As the last `gcnpipe predict` scored it:")
    found = reasons.explain(scorer, target, node)

    shown = np.unique([node, *(cause.number for each in found for cause in each.neighbours)])
    judged = shown[scorer.sets[shown] == 0]
    if news:
        answers = news.answers(judged)
    else:
        answers = target.answer(predictor.delivered(load_predictions(layout.DATA), judged), judged)
    captions = dict(zip(judged.tolist(), target.captions(answers), strict=True))
    named = {n: (ids[n].as_py(), captions.get(n, "")) for n in shown.tolist()}
    names = reasons.cause_names(scorer, predictor.encoders.names)
    worded = [
        explanation.Worded(each, node_id, target.format_value, named, names) for each in found
    ]
    plots.save(explanation.as_picture(worded, top), picture)
    texts = [explanation.as_text(each, top) for each in worded]
    print(*texts, f"The picture is in {picture}.", sep="\n\n")
