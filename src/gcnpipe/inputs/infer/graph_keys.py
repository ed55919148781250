"""Among many small graphs: which columns name each row's graph, the nodes, and the edges' ends."""

from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import MENTIONS_ID, PrepareParams
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, IdIndex, plain_numbers
from gcnpipe.inputs.infer.ends import END_OPTIONS, are_paired_names, stated_ends, usual_ends
from gcnpipe.inputs.infer.id_column import id_candidates
from gcnpipe.inputs.table import ROW_INDEX, Table

SAMPLE = 20_000  # edge rows


def node_keys(table: Table, column: str, graph: str | None) -> pa.Array:
    """IDs that tell nodes apart even if their own restart in each graph, such as mol7/3."""
    parts = [plain_numbers(as_text(table.cells[name])) for name in filter(None, [graph, column])]
    return pc.binary_join_element_wise(*parts, "/")


def find_keys(graphs: Table, nodes: Table, edges: Table, params: PrepareParams) -> PrepareParams:
    """`params`, with `graph_id`, `id`, `edge_from` and `edge_to` as the tables spell them."""
    tables, stated = {"graphs": graphs, "nodes": nodes, "edges": edges}, params.graph_id
    named: dict[str, str] = {
        role: tables[role].find(name, f"graph_id.{role}") for role, name in stated.items()
    }
    if not {"graphs", "nodes"} <= set(named):
        named = _graph_columns(graphs, nodes, params, named.get("graphs")) | named
        in_edges = edges.get(named["nodes"]) or edges.get(named["graphs"])
        if in_edges and not _is_edge_id(edges, in_edges, len(graphs.cells)):
            named.setdefault("edges", in_edges)
    free = [name for name in edges.names if name != named.get("edges")]
    ends = stated_ends(edges, params, new=False) or usual_ends(free) or _likely_ends(edges, free)
    own = nodes.find(params.id, "id") if params.id else _node_column(nodes, edges, named, ends)
    return params.replace(graph_id=named, id=own, edge_from=ends[0], edge_to=ends[1])


def _graph_columns(
    graphs: Table, nodes: Table, params: PrepareParams, stated: str | None
) -> dict[str, str]:
    """A column that tells the graphs apart, and one of the nodes that names most of them."""
    candidates = (
        [stated] if stated else [c.name for c in id_candidates(graphs, params.replace(id=None))]
    )
    same_name = []
    for key in filter(None, candidates):
        namesake = nodes.get(key) if key.casefold() != "id" else None
        index = IdIndex(as_text(graphs.cells[key]))
        found = {n: index.find(nodes.cells[n]) for n in nodes.names if has_text(nodes.cells[n])}
        fitting = [
            name
            for name, rows in found.items()
            if (rows != ABSENT).mean() > 0.9 and 2 * len(np.unique(rows)) > len(graphs.cells)
        ]
        if len(fitting) > 1:  # with few graphs, the nodes' own numbers fit too
            by_name = [n for n in fitting if n == namesake]
            fitting = by_name or [n for n in fitting if (np.diff(found[n]) >= 0).all()] or fitting
        if len(fitting) == 1:
            return {"graphs": key, "nodes": fitting[0]}
        if namesake and key != ROW_INDEX:
            same_name.append({"graphs": key, "nodes": namesake})
        if fitting:
            break
    else:
        if same_name:  # the rows that do not fit are named when they are read
            return same_name[0]
    raise UserError(
        f"It is not clear which column of {nodes.name} holds the IDs of {graphs.name}. Name each "
        "table's, as in --graph-id graphs=id --graph-id nodes=molecule (prepare.graph_id)."
    )


def _is_edge_id(edges: Table, name: str, graphs: int) -> bool:
    """The edges may have an `id` of their own, with more values than there are graphs."""
    return len(edges.cells[name].unique()) == len(edges.cells) > graphs


def _likely_ends(edges: Table, names: list[str]) -> list[str]:
    twins = [list(pair) for pair in combinations(names, 2) if are_paired_names(*pair)]
    if len(twins) != 1 and len(names) != 2 and (edges.has_header or len(names) < 2):
        raise UserError(
            f"{edges.name} has the columns {some(names)}. Name the ends with {END_OPTIONS}."
        )
    return twins[0] if len(twins) == 1 else names[:2]


def _node_column(nodes: Table, edges: Table, named: dict[str, str], ends: list[str]) -> str:
    """The one that tells the nodes apart, and that the edges' ends fit."""
    graph = named["nodes"] if "edges" in named else None
    sample = Table(edges.name, edges.cells[:SAMPLE])
    wanted = pa.concat_arrays([node_keys(sample, end, named.get("edges")) for end in ends])
    bare = pa.concat_arrays([node_keys(sample, end, None) for end in ends])
    names = [n for n in nodes.names if n != named["nodes"] and has_text(nodes.cells[n])]
    near = []
    for name in sorted(names, key=lambda name: not MENTIONS_ID.search(name)):
        keys = node_keys(nodes, name, graph)
        repeats = len(keys) - len(keys.unique())
        if not repeats and pc.is_in(wanted, keys).true_count >= 0.9 * len(wanted):
            return name
        found = pc.is_in(bare, node_keys(nodes, name, None)).true_count
        if is_few(repeats, len(keys)) and 2 * found > len(bare):
            near.append(name)
    if near:  # the rows that do not fit are named when they are read
        return near[0]
    raise UserError(
        f"No column of {nodes.name} holds the IDs that {edges.name} names in {ends}. Give --id. If "
        "IDs restart in each graph, the edges need the graph's column too: --graph-id edges=COLUMN."
    )
