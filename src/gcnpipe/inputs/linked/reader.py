"""Several tables as one `Graph`, from files or from memory."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams, TableParams
from gcnpipe.inputs.formats.encoding import with_encoding
from gcnpipe.inputs.from_edges import find_ends, graph_from_edges, kinds_of_ends
from gcnpipe.inputs.infer.id_spaces import SecondNodeSet
from gcnpipe.inputs.linked.build import build_graph
from gcnpipe.inputs.linked.describe import schema_lines
from gcnpipe.inputs.linked.files import keys_of, read_file, table_name
from gcnpipe.inputs.linked.infer_schema import guess_tables
from gcnpipe.inputs.linked.name_matching import unique_name
from gcnpipe.inputs.linked.parts import concat_parts
from gcnpipe.inputs.table import Table, is_position


def read_linked(files: Mapping[str, Path], params: PrepareParams, known: pa.Array | None) -> Graph:
    """`files` go by table, or as nodes and edges if `params.tables` is yet to be found."""
    for key in {"features", "graph"} & set(files):
        raise UserError(f"--{key} does not go with linked tables. Give each table with --nodes.")
    if not params.tables:
        params = params.replace(tables=_by_role(files))
    is_update = known is not None
    keys = {name: keys_of(name, spec, files, is_update) for name, spec in params.tables.items()}
    for key in sorted(set(files).difference(*keys.values())):
        raise UserError(
            f"data.files.{key} belongs to no table. Add `{key}: {{kind: nodes}}` or "
            f"`{key}: {{kind: edges}}` to prepare.tables, or remove it."
        )
    read = {}
    for name, spec in params.tables.items():
        usual = params.encodings.get((spec.files or [name])[0])
        for key in keys[name]:
            encoding = params.encodings.get(key, params.encodings.get(name, usual))
            read[key] = read_file(Path(files[key]), key.partition("#")[0], spec, params, encoding)
    tables = {name: concat_parts([read[key] for key in keys[name]]) for name in keys if keys[name]}
    graph = _graph(tables, params, known)
    for key, table in read.items() if not is_update else []:
        graph = with_encoding(graph, key, table.name, table.encoding)
    return graph


def read_edges_alone(path: Path, params: PrepareParams) -> Graph:
    encoding = params.encodings.get("edges")
    ends = [params.edge_from or "", params.edge_to or ""]
    spec = TableParams("edges", header=not any(map(is_position, ends)), columns=ends)
    edges = read_file(path, "edges", spec, params, encoding)
    graph = graph_from_edges_alone(table_name(path), edges, params)
    return with_encoding(graph, "edges", edges.name, edges.encoding)


def graph_from_edges_alone(name: str, edges: Table, params: PrepareParams) -> Graph:
    """Two kinds of node are linked tables."""
    ends, stated = find_ends(name, edges, params), params.recorded or params.directed is not None
    if not params.link and (stated or len(set(kinds_of_ends(name, edges, ends))) == 1):
        return graph_from_edges(edges, params)
    tables = {name: TableParams("edges", files=["edges"])}
    return _graph({name: edges}, params.replace(tables=tables), None)


def read_second_kind(
    files: Mapping[str, Path], params: PrepareParams, question: SecondNodeSet
) -> Graph:
    """Nodes and edges as two sets, if that reading is clear. If not, the `question` stands."""
    graph = read_linked(files, params, None)
    if graph.linked is None or len(graph.linked.schema.node_sets) < 2:
        raise question
    return graph


def graph_from_linked(
    nodes: Mapping[str, Table],
    edges: Mapping[str, Table],
    params: PrepareParams,
    known: pa.Array | None = None,
) -> Graph:
    """With `known`, `params` must be those of the trained graph, and any table may be missing."""
    for name in set(nodes) & set(edges):
        raise UserError(f"{name!r} names a table of nodes and one of edges. Rename one.")
    tables = {**nodes, **edges}
    if not params.tables and known is not None:
        raise UserError("An update of linked tables needs the trained graph's `tables`.")
    if not params.tables:
        kinds = {name: "nodes" if name in nodes else "edges" for name in tables}
        params = params.replace(tables={n: {"kind": k, "files": [n]} for n, k in kinds.items()})
    expected = [name for name, spec in params.tables.items() if spec.kind != "keys"]
    for name in tables:
        if name not in expected:
            raise UserError(f"There is no table {name!r}. {suggest(name, expected)}")
    if known is None and (missing := [name for name in expected if name not in tables]):
        raise UserError(
            f"The table {missing[0]!r} is missing. Give it, or take it out of `tables`."
        )
    return _graph(tables, params, known)


def _by_role(files: Mapping[str, Path]) -> dict[str, TableParams]:
    tables: dict[str, TableParams] = {}
    for role, path in files.items():
        if role in ("nodes", "edges"):
            kind = TableParams("nodes" if role == "nodes" else "edges", files=[role])
            tables[unique_name(table_name(Path(path)), tables)] = kind
    return tables


def _graph(tables: dict[str, Table], params: PrepareParams, known: pa.Array | None) -> Graph:
    if known is not None:
        for name, spec in params.tables.items():
            if spec.links is None and spec.kind != "keys":
                raise UserError(
                    f"prepare.tables.{name} has no links. Record them: gcnpipe init . --accept"
                )
        return build_graph({n: t for n, t in tables.items() if len(t.cells)}, params, known)
    for table in tables.values():
        if not len(table.cells):
            raise UserError(f"{table.name} has no rows. Fill it, or leave it out.")
    if isinstance(params.weight, str):
        raise UserError("Linked tables have no weights: every edge column is used. Drop --weight.")
    graph = build_graph(*guess_tables(tables, params), None)
    assert graph.linked is not None
    return replace(graph, notes=schema_lines(graph.linked, graph.params))
