"""Which columns hold the IDs, the label, the split and the edges, where params do not say."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.graph.arrow import as_text, is_text
from gcnpipe.graph.columns import PrepareParams, fold
from gcnpipe.graph.ends import Fit, end_candidates, find_weight, fit_edges
from gcnpipe.graph.ids import IdIndex, as_ids, row_numbers
from gcnpipe.graph.labels import PART_WORDS
from gcnpipe.graph.table import ROW_INDEX, Table

LABEL_NAMES = ["label", "class", "target", "y", "labels"]
_ID_NAMES = ["id", "node", "nodeid", "vertex", "vertexid"]
_ID_ENDING = re.compile(r"[\s_.-](?i:id)$|[a-z]I[dD]$")
_SAMPLE = 1000

# How much a column's name and place say that it holds the IDs. The lowest wins a tie.
NAMED_ID, ENDS_IN_ID, FIRST, OTHER, NAMELESS, ROW_NUMBER = range(6)


def find_roles(
    nodes: Table, edges: Table | None, params: PrepareParams, known: pa.Array | None = None
) -> PrepareParams:
    """`params`, naming the columns as the tables spell them. No `id` means row numbers."""
    if known is None:
        label, split = _find_label(nodes, params), _find_split(nodes, params)
    else:
        label, split = nodes.get(params.label), nodes.get(params.split)
    given = None if params.id is None else nodes.find(params.id, "id")
    if given is not None and given == label:
        raise UserError(f"{nodes.name}: {given!r} cannot be both the ID and the label.")
    params = params.replace(id=given, label=label, split=split)
    if edges is None or not len(edges.cells):
        return params.replace(id=given or _id_by_name(nodes, params, known))
    ends = end_candidates(edges, params, new=known is not None)
    name, fit = _id_by_fit(nodes, edges, ends, params, known)
    weight = find_weight(edges, params, fit.ends)
    return params.replace(id=name, edge_from=fit.ends[0], edge_to=fit.ends[1], weight=weight)


def node_ids(nodes: Table, name: str | None, known: pa.Array | None) -> pa.Array:
    if name is None:
        return row_numbers(len(nodes.cells), 0 if known is None else len(known))
    return as_ids(nodes.cells[name], f"{nodes.name}, column {name!r}")


def id_candidates(nodes: Table, params: PrepareParams) -> Iterator[tuple[int, str]]:
    """Columns that could tell the nodes apart, with their ranks."""
    for position, name in enumerate(nodes.names):
        sample = nodes.cells[name][:_SAMPLE]
        if name in (params.label, params.split) or pa.types.is_nested(sample.type):
            continue
        if fold(name) in _ID_NAMES:
            yield NAMED_ID, name
        elif 2 * len(as_text(sample).unique()) > len(sample):
            if name == ROW_INDEX:
                yield NAMELESS, name
            elif _ID_ENDING.search(name):
                yield ENDS_IN_ID, name
            elif position == 0 or nodes.names[position - 1] == ROW_INDEX:
                yield FIRST, name
            elif not _has_fractions(sample):
                yield OTHER, name


def better_id(nodes: Table, edges: Table, params: PrepareParams, known: pa.Array | None) -> str:
    """The remedy for edges that do not fit `params.id`."""
    others = [(rank, name) for rank, name in id_candidates(nodes, params) if name != params.id]
    ends = [str(params.edge_from), str(params.edge_to)]
    fits = _fits(nodes, edges, ends, others, known)
    if fits and fits[0][2].is_good:
        return f"They fit the column {fits[0][1]!r}: give --id {fits[0][1]}, or set prepare.id."
    return (
        "Check prepare.id, prepare.edge_from and prepare.edge_to, and that both files spell IDs "
        "alike. Give every node a row, with a blank label if it has none."
    )


def _find_label(nodes: Table, params: PrepareParams) -> str:
    if params.label is not None:
        return nodes.find(params.label, "label")
    found = [name for usual in LABEL_NAMES if (name := nodes.get(usual))]
    if len(found) != 1:
        raise UserError(
            f"Name the column of {nodes.name} to predict, with --label or prepare.label. "
            + suggest("", nodes.names)
        )
    return found[0]


def _find_split(nodes: Table, params: PrepareParams) -> str | None:
    if params.split is not None:
        return nodes.find(params.split, "split")
    taken = {nodes.get(name) for name in [params.label, params.id, *params.columns]}
    for name in nodes.names:
        column = nodes.cells[name]
        if name not in taken and (is_text(column) or pa.types.is_dictionary(column.type)):
            if None in _parts_named(column[:20]):
                continue
            if None not in (parts := _parts_named(column)) and {0, 2} <= parts:
                return name
    return None


def _parts_named(column: pa.ChunkedArray) -> set[int | None]:
    words = as_text(column).unique().drop_null().to_pylist()
    return {PART_WORDS.get(word.strip().casefold()) for word in words}


def _id_by_name(nodes: Table, params: PrepareParams, known: pa.Array | None) -> str | None:
    """With no edges to go by, only a column that looks the part serves."""
    numbered = known is None or known[:_SAMPLE].equals(row_numbers(min(len(known), _SAMPLE)))
    trusted = [NAMED_ID] if numbered else [NAMED_ID, ENDS_IN_ID, FIRST, NAMELESS]
    ranked = sorted(id_candidates(nodes, params), key=lambda candidate: candidate[0])
    return next((name for rank, name in ranked if rank in trusted), None)


def _id_by_fit(
    nodes: Table, edges: Table, ends: list[str], params: PrepareParams, known: pa.Array | None
) -> tuple[str | None, Fit]:
    if params.id is not None:
        return _fits(nodes, edges, ends, [(NAMED_ID, params.id)], known)[0][1:]
    candidates = list(id_candidates(nodes, params))
    fits = _fits(nodes, edges, ends, [c for c in candidates if c[0] < OTHER], known)
    if not fits or fits[0][2].absent or fits[0][0] == FIRST:
        fits = _fits(nodes, edges, ends, [*candidates, (ROW_NUMBER, None)], known)
    rank, name, fit = fits[0]
    if not fit.is_good:  # the likeliest column, for the error that follows
        return min(fits, key=lambda each: (each[2].absent == each[2].total, each[0]))[1:]
    for other_rank, other, other_fit in fits[1:] if known is None else []:
        rivals = other_rank < min(rank, OTHER) or (other_rank, other_fit.absent) == (
            rank,
            fit.absent,
        )
        if rivals and other_fit.is_good and not _same_ids(nodes, name, other):
            best = "the row numbers, from 0," if name is None else repr(name)
            raise UserError(
                f"The edges in {edges.name} fit both {best} and {other!r} in {nodes.name}. "
                "Name the ID column with --id or prepare.id."
            )
    return name, fit


def _fits(
    nodes: Table, edges: Table, ends: list[str], candidates: list, known: pa.Array | None
) -> list[tuple[int, str | None, Fit]]:
    """How well the edges fit each candidate, best first."""
    fits = []
    for rank, name in candidates:
        ids = node_ids(nodes, name, known) if rank != OTHER else as_text(nodes.cells[name])
        fits.append((rank, name, fit_edges(edges, ends, IdIndex(ids, known))))
    return sorted(fits, key=lambda each: (each[2].absent, each[0]))


def _same_ids(nodes: Table, first: str | None, second: str | None) -> bool:
    return node_ids(nodes, first, None).equals(node_ids(nodes, second, None))


def _has_fractions(sample: pa.ChunkedArray) -> bool:
    try:
        numbers = np.array(sample.drop_null().to_pylist(), np.float64)
    except (TypeError, ValueError):
        return False
    return bool((numbers != numbers.round()).any())
