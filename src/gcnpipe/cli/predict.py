"""`gcnpipe predict`: predict for nodes that arrive after training."""

import re
from pathlib import Path
from typing import Annotated

import typer

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError


def predict(
    nodes: Annotated[Path, typer.Option(help="A table of the new nodes.")],
    edges: Annotated[Path | None, typer.Option(help="Their edges, to known or new nodes.")] = None,
    features: Annotated[Path | None, typer.Option(help="If training had such a file.")] = None,
    out: Annotated[Path, typer.Option(help="The CSV to write.")] = layout.NEW_PREDICTIONS,
) -> None:
    """Predict for new nodes with the project's trained model, without training again."""
    import numpy as np

    from gcnpipe.data.schema import PrepareParams
    from gcnpipe.inputs.read import read_graph
    from gcnpipe.inputs.sources.params import DataParams
    from gcnpipe.prediction.output import answer_table, write_predictions
    from gcnpipe.project.trained import load_predictor

    params = PrepareParams.load()
    _check_replaceable(out)
    if features and set(DataParams.load().paths()) == {"nodes", "edges"}:
        raise UserError("training had no features file. Give every column in --nodes instead.")
    predictor = load_predictor()
    params = params.replace(columns=predictor.encoders.kinds | params.columns)
    given = {"nodes": nodes, "edges": edges, "features": features}
    new = read_graph({role: path for role, path in given.items() if path}, params, predictor.ids)

    write_predictions(out, [answer_table(new.ids, predictor.target, predictor.answer_new(new))])
    for line in [*new.notes, *new.warnings, *predictor.warnings(new)]:
        print(line)
    print(f"Predicted for {len(new):,} new nodes, with {len(new.edges):,} edges, into {out}.")
    if alone := len(np.setdiff1d(new.known + np.arange(len(new)), new.edges)):
        print(f"New nodes with no edge, and so no help from neighbours: {alone:,}.")


def _check_replaceable(out: Path) -> None:
    """Only this command's own earlier output may be replaced."""
    if out.is_dir() or out.suffix.lower() != ".csv":
        raise UserError(f"--out {out} must name a file that ends in .csv.")
    if out.exists():
        with out.open("rb") as file:
            ours = re.match(rb'"id","predicted",("\w+",)+"split"', file.read(100))
        if not ours or out.resolve() == layout.PREDICTIONS.resolve():
            raise UserError(f"{out} holds something else and stays. Name another file with --out.")
