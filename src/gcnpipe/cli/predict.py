"""`gcnpipe predict`: score again after new nodes, edges or labels have come, with no training."""

import re
from pathlib import Path
from typing import Annotated

import typer

from gcnpipe.cli.options import file_option
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
lazy from gcnpipe.prediction.news import Which
lazy from gcnpipe.project.daily import Files
lazy from gcnpipe.project.rescoring import predict_links, predict_nodes
lazy from gcnpipe.project.trained import predicts_links


def predict(
    nodes: Annotated[
        list[Path] | None, file_option("Rows of new nodes, and changed rows. May be repeated.")
    ] = None,
    edges: Annotated[
        list[Path] | None, file_option("New edges, between any nodes. May be repeated.")
    ] = None,
    graphs: Annotated[
        Path | None, file_option("New whole graphs: a table, or a TU archive.")
    ] = None,
    features: Annotated[
        Path | None, file_option("For those rows, if training had such a file.")
    ] = None,
    labels: Annotated[Path | None, file_option("IDs with labels that have become known.")] = None,
    pairs: Annotated[Path | None, file_option("Links: pairs of IDs to score.")] = None,
    every: Annotated[bool, typer.Option("--all", help="Score every node.")] = False,
    only_given: Annotated[
        bool, typer.Option("--only-given", help="Score just the rows of --nodes.")
    ] = False,
    out: Annotated[Path, file_option("The CSV to write.")] = layout.NEW_PREDICTIONS,
    queue: Annotated[
        Path | None, file_option(f"Ranks the unlabelled ones, as in {layout.NEW_QUEUE}.")
    ] = None,
) -> None:
    """Score new nodes, and the known ones that the news affects, without training again."""
    if not (nodes or edges or graphs or labels or pairs or every):
        raise UserError(
            "there is nothing to score. Give --nodes, --edges, --labels, --pairs or --graphs."
        )
    if every and only_given:
        raise UserError("--all and --only-given ask for different nodes. Keep one.")
    _check_replaceable(
        out, "--out", rb'"id","predicted",("\w+",)+"split"|"source","target","score",'
    )
    if queue:
        _check_replaceable(queue, "--queue", rb'"rank","(id|source)",')
        if queue.resolve() == out.resolve():
            raise UserError(f"--queue and --out both name {out}. Give each its own file.")
    files = Files(nodes or [], edges or [], graphs, features)
    which: Which = "all" if every else "given" if only_given else "affected"
    if predicts_links():
        if labels or (pairs and (queue or which != "affected")):
            raise UserError(
                "links take no --labels, and --pairs goes with only --nodes and --edges."
            )
        print(*predict_links(files, pairs, which, out, queue), sep="\n")
    elif pairs:
        raise UserError("--pairs is for a model of links. Make one with `init --task links`.")
    else:
        print(*predict_nodes(files, labels, which, out, queue), sep="\n")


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
