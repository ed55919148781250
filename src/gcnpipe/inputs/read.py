"""The way in: the user's files, whatever their format, as one `Graph`."""

from collections.abc import Callable
from pathlib import Path

import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import LINKS, PrepareParams
from gcnpipe.inputs.feature_files import add_features
from gcnpipe.inputs.formats.archives import TU_SUFFIX, archive_format
from gcnpipe.inputs.formats.encoding import with_encoding
from gcnpipe.inputs.formats.exchange.any_network import is_network, read_network
from gcnpipe.inputs.formats.linqs import read_linqs
from gcnpipe.inputs.formats.npz import read_npz
from gcnpipe.inputs.formats.planetoid import planetoid_prefixes, read_planetoid
from gcnpipe.inputs.formats.tu import read_tu
from gcnpipe.inputs.from_tables import graph_from_tables
from gcnpipe.inputs.given_folds import add_folds
from gcnpipe.inputs.infer.id_spaces import SecondNodeSet
from gcnpipe.inputs.infer.roles import find_roles
from gcnpipe.inputs.linked.reader import read_edges_alone, read_linked, read_second_kind
from gcnpipe.inputs.nodes_and_edges import read_tables
from gcnpipe.inputs.sources.params import ROLES
from gcnpipe.inputs.whole_graphs import read_whole_graphs

DataFiles = dict[str, Path]  # under the keys nodes, edges, features and graph, or by table

GRAPH_READERS: dict[str, Callable[[Path, PrepareParams], Graph]] = {
    "linqs": read_linqs,
    "network": read_network,
    "npz": read_npz,
    "planetoid": read_planetoid,
    "tu": read_tu,
}


def read_graph(files: DataFiles, params: PrepareParams, known: pa.Array | None = None) -> Graph:
    """Read a graph; or, given the `known` IDs of a trained one, the nodes that join it.

    New nodes need no label or edges. Their edges number them after the known nodes.
    """
    if "folds" in files:
        rest = {role: path for role, path in files.items() if role != "folds"}
        return add_folds(read_graph(rest, params), Path(files["folds"]))
    if known is None and not (params.task or params.label) and _are_all_edges(files, params):
        params = params.replace(task=LINKS)
    if not params.is_about_links and (params.relation or params.directed is not None):
        raise UserError("--relation and --directed are for links. Add --task links.")
    if set(files) == {"edges"} and params.is_about_links and not params.tables:
        graph = read_edges_alone(Path(files["edges"]), params)
    elif "graphs" in files and not params.tables:
        graph = read_whole_graphs(files, params, known)
    elif _are_linked(files, params, known):
        graph = read_linked(files, params, known)
    else:
        try:
            graph = _read_one_kind(files, params, known)
        except SecondNodeSet as question:
            if params.recorded or "features" in files:
                raise
            graph = read_second_kind(files, params, question)
    pa.default_memory_pool().release_unused()  # Arrow's allocator holds on to what it has freed
    return graph


def _are_all_edges(files: DataFiles, params: PrepareParams) -> bool:
    return {table.kind for table in params.tables.values()} == {"edges"} or set(files) == {"edges"}


def _are_linked(files: DataFiles, params: PrepareParams, known: pa.Array | None) -> bool:
    alone = set(files) == {"nodes"} and known is None and not params.recorded
    return bool(params.tables or params.link or alone)


def _read_one_kind(files: DataFiles, params: PrepareParams, known: pa.Array | None) -> Graph:
    _check_keys(files, new=known is not None)
    if "graph" in files:
        form, path = _graph_format(Path(files["graph"]))
        if form not in ("network", "tu"):
            _refuse_column_names(files, params)
        graph = GRAPH_READERS[form](path, params)
    else:
        nodes, edges = read_tables(files, params, known)
        params = find_roles(nodes, edges, params, known)
        graph = graph_from_tables(nodes, edges, params, known)
        graph = with_encoding(graph, "nodes", nodes.name, nodes.encoding)
        if edges is not None:
            graph = with_encoding(graph, "edges", edges.name, edges.encoding)
    if "features" in files:
        graph = add_features(graph, Path(files["features"]))
    return graph


def _check_keys(files: DataFiles, new: bool) -> None:
    for key in files:
        if key not in ROLES:
            raise UserError(
                f"data.files.{key} is not an option, nor in prepare.tables. {suggest(key, ROLES)}"
            )
    given = set(files) - {"features"}
    if new and given not in ({"nodes"}, {"nodes", "edges"}):
        raise UserError("Give new nodes as a table of nodes and, if they have any, one of edges.")
    if not new and given not in ({"graph"}, {"nodes", "edges"}):
        raise UserError("Give either a table of nodes and a table of edges, or one graph file.")


def _refuse_column_names(files: DataFiles, params: PrepareParams) -> None:
    keys = ["label", "split", "edge_from", "edge_to", "weight"]
    for key in keys if "features" in files else ["id", *keys]:  # a features table may have IDs
        if isinstance(name := getattr(params, key), str | list):
            raise UserError(
                f"prepare.{key} names the column {name!r}, but {files['graph']} is a whole graph "
                f"and has no columns. Leave out --{key.replace('_', '-')}, or set the key to null."
            )


def _graph_format(path: Path) -> tuple[str, Path]:
    if planetoid_prefixes(path):
        return "planetoid", path
    if path.is_dir():
        if any(path.glob(f"*{TU_SUFFIX}")):
            return "tu", path
        inside = [file for file in path.iterdir() if not file.name.startswith(".")]
        if len(inside) == 1:  # a download, or an archive's own folder
            return _graph_format(inside[0])
        return "npz" if any(file.suffix in (".npz", ".npy") for file in inside) else "linqs", path
    if path.suffix in (".content", ".cites"):
        return "linqs", path.parent
    if not path.exists() or path.suffix.lower() in (".tgz", ".tar"):
        return "linqs", path
    if is_network(path):
        return "network", path
    form = archive_format(path)
    if form not in GRAPH_READERS:
        raise UserError(
            f"{path} is not a LINQS archive (.tgz, .zip), an .npz or a Planetoid file, "
            "nor GraphML, GEXF or GML. Give tables as nodes and edges, not as graph."
        )
    return form, path
