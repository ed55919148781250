"""Tables of edges with no table of nodes: the nodes are whatever their ends name."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.arrow import as_text
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edge_only import edge_only_ids
from gcnpipe.inputs.edges import no_edges
from gcnpipe.inputs.from_tables import graph_from_tables
from gcnpipe.inputs.infer.ends import as_numbers, find_weight, stated_ends, usual_ends
from gcnpipe.inputs.infer.id_spaces import is_own_set, names_mean_one_kind
from gcnpipe.inputs.linked.link_finder import LinkFinder
from gcnpipe.inputs.linked.name_matching import noun, words
from gcnpipe.inputs.table import Table

_SAMPLE = 1_000_000  # rows
_FEWEST = 20  # rows, to tell from the IDs alone that there are two kinds of node


def graph_from_edges(edges: Table, params: PrepareParams) -> Graph:
    """With one kind of node."""
    ends = find_ends("edges", edges, params)
    ids = edge_only_ids(edges, ends, pa.array([], pa.string()))
    if not len(ids):
        raise no_edges(edges)
    weight = find_weight(edges, params, ends)
    params = params.replace(
        id="id", edge_from=ends[0], edge_to=ends[1], weight=weight, edge_only_nodes="add"
    )
    nodes = Table(edges.name, pa.table({"id": ids}), decimal=edges.decimal)
    graph = graph_from_tables(nodes, edges, params)
    as_integers = pa.types.is_integer(edges.cells[ends[0]].type)
    return replace(graph, notes=graph.notes[1:], id_type="int64" if as_integers else graph.id_type)


def find_ends(name: str, edges: Table, params: PrepareParams) -> list[str]:
    if not len(edges.cells):
        raise no_edges(edges)
    return stated_ends(edges, params, new=False) or LinkFinder(name, edges, {}, set()).ends([])[:2]


def kinds_of_ends(name: str, edges: Table, ends: list[str]) -> list[str]:
    """A name for the set of nodes at each end. They differ if there are two kinds of node."""
    nouns = ["_".join(noun(end)) if edges.has_header else "" for end in ends]
    is_named = all(nouns) and not usual_ends(ends)
    if not _are_two_kinds(edges, ends, is_named):
        return [min(nouns, key=len) if is_named else "nodes"] * 2
    if is_named and nouns[0] != nouns[1]:
        return nouns
    return words(name) if len(set(words(name))) == len(words(name)) == 2 else ["sources", "targets"]


def matching_set(kind: str, edges: Table, end: str, seen: dict[str, pa.Array]) -> str:
    """An earlier table's set, if it holds most of these IDs. Numbers would recur by chance."""
    ids = as_text(edges.cells[end][:_SAMPLE]).unique()
    if kind not in seen and not len(as_numbers(edges.cells[end], _SAMPLE)):
        for name, known in seen.items():
            if 2 * pc.is_in(ids, known).true_count > min(len(ids), len(known)):
                return name
    seen.setdefault(kind, ids)
    return kind


def _are_two_kinds(edges: Table, ends: list[str], is_named: bool) -> bool:
    """User 7 is not item 7. That shows in the columns' names, or else in their values."""
    if is_named and names_mean_one_kind(*ends):
        return False
    cells = edges.cells[:_SAMPLE]
    one, other = (as_text(cells[end]).unique() for end in ends)
    if not pc.is_in(one, other).true_count:
        return is_named or len(cells) >= _FEWEST
    numbers = [as_numbers(cells[end], _SAMPLE) for end in ends]
    if not all(map(len, numbers)):  # words do not recur by chance
        return False
    # One kind seldom has self loops, and two have them by chance.
    by_chance = sum(np.isin(numbers[0], numbers[1])) / len(other)
    loops = np.count_nonzero(numbers[0] == numbers[1])
    is_ordered = abs(np.sign(numbers[0] - numbers[1]).sum()) + loops == len(cells)
    if is_ordered or (by_chance > 5 and not loops):
        return False
    own_range = is_own_set(*numbers) or is_own_set(*numbers[::-1])
    return is_named or (not edges.has_header and len(cells) >= _FEWEST and own_range)
