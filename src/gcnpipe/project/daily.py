"""Read the files that `gcnpipe predict` is given, as the project read its own."""

from pathlib import Path
from typing import Any, NamedTuple

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import digest
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.data.update import Update
from gcnpipe.inputs.formats.archives import archive_format
from gcnpipe.inputs.formats.tu import read_tu
from gcnpipe.inputs.linked.files import match_tables
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.inputs.updates import graph_of_edges, read_for
from gcnpipe.prediction.news import News
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.prediction.stored import Stored
from gcnpipe.project.lock import Lock
from gcnpipe.project.trained import load_stored


class Files(NamedTuple):
    nodes: list[Path]
    edges: list[Path]
    graphs: Path | None
    features: Path | None


def read_news(files: Files, labels: Path | None) -> tuple[News, list[str]]:
    """The news, and lines that say how the files were read and what was left out of them."""
    predictor = load_stored(Predictor)
    params = trained_reading(predictor)
    new, lines = read_new_graph(predictor, params, files)
    news = News.of(predictor, new)
    lines += resent(new, news.update)
    if labels and _is_empty(labels):
        lines.append(f"{labels} is empty")
    elif labels:
        news, left_out = news.with_labels(read_for(labels, "labels", params, news.ids), params)
        lines += [f"Newly known labels: {len(news.labels):,}", *left_out]
    return news, lines


def trained_reading(predictor: Stored[Any]) -> PrepareParams:
    """How training read its files, whatever has been edited since."""
    trained = Lock.read(Path()).params("prepare").get("prepare")
    params = PrepareParams.parse(trained) if trained else PrepareParams.load()
    params = params.replace(columns=predictor.encoders.kinds | params.columns)
    return params.replace(edge_only_nodes="add") if predictor.encoders.needs_no_rows else params


def read_new_graph(
    predictor: Stored[Any], params: PrepareParams, files: Files
) -> tuple[Graph, list[str]]:
    nodes, edges, graphs, features = files
    if features and not (nodes and {"features", "graph"} & set(DataParams.load().paths())):
        fault = "training had no features file" if nodes else "--features has no rows to go with"
        raise UserError(f"{fault}. Give every column in --nodes instead.")
    empty = list(filter(_is_empty, [*nodes, *edges]))
    nodes, edges = ([path for path in paths if path not in empty] for paths in (nodes, edges))
    _refuse_copies(edges)
    if (predictor.trained.inputs.owners is None) == bool(graphs):
        fault = "is not for whole graphs: leave out" if graphs else "is for whole graphs: give"
        raise UserError(f"the model {fault} --graphs.")
    if graphs:
        new = _read_graphs(predictor, params, graphs, nodes, edges)
    else:
        new = _read(predictor, params, nodes, edges, features)
    lines = [f"{path} is empty" for path in empty]
    return new, [*lines, *new.notes, *new.warnings, *predictor.warnings(new)]


def resent(new: Graph, update: Update) -> list[str]:
    count = len(new.edges) - len(update.edges.pairs)
    return [f"Edges left out, as the graph has them already: {count:,}"] * bool(count)


def _is_empty(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _refuse_copies(paths: list[Path]) -> None:
    first: dict[str, Path] = {}
    for path in filter(Path.is_file, paths):
        if (other := first.setdefault(digest(path, "md5"), path)) is not path:
            raise UserError(f"{path} repeats {other}, so its edges would count twice. Give one.")


def _read_graphs(
    predictor: Stored[Any],
    params: PrepareParams,
    graphs: Path,
    nodes: list[Path],
    edges: list[Path],
) -> Graph:
    if not (nodes or edges) and (graphs.is_dir() or archive_format(graphs) == "tu"):
        return read_tu(graphs, params, predictor.ids)
    if len(nodes) != 1 or len(edges) != 1:
        raise UserError("a table of --graphs goes with one of --nodes and one of --edges.")
    return read_graph(
        {"graphs": graphs, "nodes": nodes[0], "edges": edges[0]}, params, predictor.ids
    )


def _read(
    predictor: Stored[Any],
    params: PrepareParams,
    nodes: list[Path],
    edges: list[Path],
    features: Path | None,
) -> Graph:
    known = predictor.ids
    if predictor.node_sets:
        return read_graph(match_tables(nodes, edges, params), params, known)
    if nodes[1:] or edges[1:]:
        raise UserError("the model has one table of nodes and one of edges. Give one file of each.")
    if not nodes:
        return graph_of_edges(
            read_for(edges[0], "edges", params, known) if edges else None, params, known
        )
    given = {"nodes": nodes[0], "edges": edges[0] if edges else None, "features": features}
    return read_graph({role: path for role, path in given.items() if path}, params, known)
