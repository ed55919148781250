"""`gcnpipe predict`: score again after new nodes, edges or labels have come, with no training."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer
lazy import numpy as np
lazy import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
lazy from gcnpipe.inputs.updates import pair_columns, read_for
lazy from gcnpipe.pairs.suggester import Suggester, best_overall
lazy from gcnpipe.prediction.news import Which
lazy from gcnpipe.prediction.output import write_predictions
lazy from gcnpipe.project import last_update
lazy from gcnpipe.project.daily import Files, read_new_graph, read_news, resent, trained_reading
lazy from gcnpipe.project.trained import load_stored, predicts_links


def _file(text: str) -> Any:
    return typer.Option(help=text, metavar="FILE")


def predict(
    nodes: Annotated[list[Path] | None, _file("Rows of new nodes, and changed rows.")] = None,
    edges: Annotated[list[Path] | None, _file("New edges, between any nodes.")] = None,
    graphs: Annotated[Path | None, _file("New whole graphs: a table, or a TU archive.")] = None,
    features: Annotated[Path | None, _file("For those rows, if training had such a file.")] = None,
    labels: Annotated[Path | None, _file("IDs with labels that have become known.")] = None,
    pairs: Annotated[Path | None, _file("Links: pairs of IDs to score.")] = None,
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
    if not (nodes or edges or graphs or labels or pairs or every):
        raise UserError("there is nothing to score. Give --nodes, --edges, --labels or --pairs.")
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
        print(*_predict_links(files, pairs, which, out, queue), sep="\n")
    elif pairs:
        raise UserError("--pairs is for a model of links. Make one with `init --task links`.")
    else:
        print(*_predict_nodes(files, labels, which, out, queue), sep="\n")


def _predict_nodes(
    files: Files, labels: Path | None, which: Which, out: Path, queue: Path | None
) -> list[str]:
    news, lines = read_news(files, labels)
    scored = news.nodes(which)
    answers = news.answers(scored)
    write_predictions(out, [news.table(scored, answers)])
    if queue:
        write_predictions(queue, [news.queue(scored, answers)])
    last_update.keep(news.predictor, news.update, news.labels, scored)

    new = scored[scored >= len(news.predictor.ids)]
    if files.graphs:
        lines.append(f"Predicted for {len(new):,} new graphs, into {out}.")
    else:
        lines.append(
            f"Predicted for {len(new):,} new nodes and {len(scored) - len(new):,} known ones, "
            f"with {len(news.update.edges.pairs):,} new edges, into {out}."
        )
    if alone := len(np.setdiff1d(new, news.update.edges.pairs)):
        lines.append(f"New nodes with no edge, and so no help from neighbours: {alone:,}.")
    return lines


def _predict_links(
    files: Files, pairs: Path | None, which: Which, out: Path, queue: Path | None
) -> list[str]:
    before = load_stored(Suggester)
    params = trained_reading(before)
    new, lines = read_new_graph(before, params, files)
    suggester = before.after(new)
    assert suggester.news is not None
    lines = lines + resent(new, suggester.news) if any(files) else []
    chosen = {"all": None, "given": new.nodes, "affected": suggester.affected()}[which]
    sources = suggester.sources(chosen)
    if pairs:
        ends = before.types.ends or []
        given = read_for(pairs, "pairs", params, suggester.bare_ids, ends)
        table = suggester.scores(*pair_columns(given, ends), given.name)
        lines.append(f"Scored {len(table):,} pairs, into {out}.")
        if unknown := table["score"].null_count:
            lines.append(f"Pairs with no score, as they name an unknown node: {unknown:,}")
    else:
        table = pa.concat_tables(suggester.suggestions(sources))
        lines.append(f"Suggested {len(table):,} links for {len(sources):,} nodes, into {out}.")
    write_predictions(out, [table])
    if queue:
        write_predictions(queue, [best_overall(table, suggester.links.relation.is_mutual)])
    last_update.keep(before, suggester.news, before.known, sources)
    return lines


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
