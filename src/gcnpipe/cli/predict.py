"""`gcnpipe predict`: score again after new nodes, edges or labels have come, with no training."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError


def _file(text: str) -> Any:
    return typer.Option(help=text, metavar="FILE")


def predict(
    nodes: Annotated[list[Path] | None, _file("Rows of new nodes, and changed rows.")] = None,
    edges: Annotated[list[Path] | None, _file("New edges, between any nodes.")] = None,
    graphs: Annotated[Path | None, _file("New whole graphs: a table, or a TU archive.")] = None,
    features: Annotated[Path | None, _file("For those rows, if training had such a file.")] = None,
    labels: Annotated[Path | None, _file("IDs with labels that have become known.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Score every node.")] = False,
    only_given: Annotated[
        bool, typer.Option("--only-given", help="Score just the rows of --nodes.")
    ] = False,
    out: Annotated[Path, _file("The CSV to write.")] = layout.NEW_PREDICTIONS,
    queue: Annotated[
        Path | None, _file(f"Ranks the unlabelled ones, as in {layout.NEW_QUEUE}.")
    ] = None,
) -> None:
    """Score new nodes, and the known ones that the news affects, without training again."""
    import numpy as np

    from gcnpipe.prediction.output import write_predictions
    from gcnpipe.prediction.queue import write_queue
    from gcnpipe.project import last_update
    from gcnpipe.project.daily import read_news

    if not (nodes or edges or graphs or labels or every):
        raise UserError("there is nothing to score. Give --nodes, --edges or --labels.")
    if every and only_given:
        raise UserError("--all and --only-given ask for different nodes. Keep one.")
    _check_replaceable(out, "--out", rb'"id","predicted",("\w+",)+"split"')
    if queue:
        _check_replaceable(queue, "--queue", rb'"rank","id",')
        if queue.resolve() == out.resolve():
            raise UserError(f"--queue and --out both name {out}. Give each its own file.")
    news, lines = read_news(nodes or [], edges or [], graphs, features, labels)
    scored = news.nodes("all" if every else "given" if only_given else "affected")
    answers = news.answers(scored)
    write_predictions(out, [news.table(scored, answers)])
    if queue:
        write_queue(queue, news.queue(scored, answers))
    with suppress(OSError):  # a service may run from a folder that it cannot write to
        last_update.keep(news, scored)

    new = scored[scored >= len(news.predictor.ids)]
    if graphs:
        lines.append(f"Predicted for {len(new):,} new graphs, into {out}.")
    else:
        lines.append(
            f"Predicted for {len(new):,} new nodes and {len(scored) - len(new):,} known ones, "
            f"with {len(news.update.edges.pairs):,} new edges, into {out}."
        )
    if alone := len(np.setdiff1d(new, news.update.edges.pairs)):
        lines.append(f"New nodes with no edge, and so no help from neighbours: {alone:,}.")
    print(*lines, sep="\n")


def _check_replaceable(path: Path, option: str, header: bytes) -> None:
    """Only this command's own earlier output may be replaced."""
    if path.is_dir() or path.suffix.lower() != ".csv":
        raise UserError(f"{option} {path} must name a file that ends in .csv.")
    if path.resolve() in (layout.PREDICTIONS.resolve(), layout.QUEUE.resolve()):
        raise UserError(f"{path} is the pipeline's and stays. Name another file with {option}.")
    if path.exists():
        with path.open("rb") as file:
            if not re.match(header, file.read(100)):
                raise UserError(
                    f"{path} holds something else and stays. Name another file with {option}."
                )
