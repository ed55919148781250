"""Which column of a node table holds the IDs: the one that the edges fit."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrow import as_text, has_text
from gcnpipe.data.params import ENDS_IN_ID, PrepareParams, fold
from gcnpipe.inputs.id_index import IdIndex, row_numbers
from gcnpipe.inputs.infer.ends import EndsFit, fit_edges
from gcnpipe.inputs.numerals import FRACTION
from gcnpipe.inputs.table import ROW_INDEX, Table

_ID_NAMES = ["id", "node", "nodeid", "vertex", "vertexid"]
_SAMPLE = 1000


class Rank(IntEnum):
    """How clearly a column's name and place say that it holds the IDs. The lowest wins a tie."""

    NAMED_ID = 0
    ENDS_IN_ID = 1
    FIRST = 2
    OTHER = 3
    NAMELESS = 4
    ROW_NUMBER = 5


class Candidate(NamedTuple):
    rank: Rank
    name: str | None  # None for the row numbers

    def ids(self, nodes: Table, known: pa.Array | None = None) -> pa.Array:
        if self.name is None:
            return row_numbers(len(nodes.cells), 0 if known is None else len(known))
        return as_text(nodes.cells[self.name])


def id_candidates(nodes: Table, params: PrepareParams) -> list[Candidate]:
    """The columns that could tell the nodes apart, likeliest first."""
    taken = [nodes.get(name) for name in [*params.labels, params.split]]
    first = next((name for name in nodes.names if name != ROW_INDEX), None)
    found = []
    for name in nodes.names:
        sample = nodes.cells[name][:_SAMPLE]
        if name in taken or not has_text(sample):
            continue
        sample = as_text(sample)
        if fold(name) in _ID_NAMES:
            found.append(Candidate(Rank.NAMED_ID, name))
        elif 2 * len(sample.unique()) <= len(sample):
            continue
        elif name == ROW_INDEX:
            found.append(Candidate(Rank.NAMELESS, name))
        elif ENDS_IN_ID.search(name):
            found.append(Candidate(Rank.ENDS_IN_ID, name))
        elif name == first:
            found.append(Candidate(Rank.FIRST, name))
        elif not pc.match_substring_regex(sample, FRACTION).true_count:
            found.append(Candidate(Rank.OTHER, name))
    return sorted(found, key=lambda candidate: candidate.rank)


def id_by_name(nodes: Table, params: PrepareParams, known: pa.Array | None) -> str | None:
    """With no edges to go by, only a column that looks the part serves."""
    for candidate in id_candidates(nodes, params):
        ids = candidate.ids(nodes)
        if candidate.rank == Rank.NAMED_ID or (known is not None and not _are_row_numbers(known)):
            fits = candidate.rank != Rank.OTHER
        else:
            fits = candidate.rank != Rank.OTHER and _tells_apart(ids, known)
        if fits:
            return candidate.name
    return None


def id_by_fit(
    nodes: Table, edges: Table, ends: list[str], params: PrepareParams, known: pa.Array | None
) -> tuple[str | None, EndsFit]:
    """The ID column, and which of `ends` refer to it."""
    if params.id is not None or params.recorded:
        ids = Candidate(Rank.NAMED_ID, params.id).ids(nodes, known)
        return params.id, fit_edges(edges, ends, IdIndex(ids, known))
    candidates = [*id_candidates(nodes, params), Candidate(Rank.ROW_NUMBER, None)]
    fits = _fits(nodes, edges, ends, [c for c in candidates if c.rank != Rank.OTHER], known)
    best = next(iter(fits))
    if best.rank > Rank.OTHER or not fits[best].is_good:
        fits = _fits(nodes, edges, ends, candidates, known)
        best = next(iter(fits))
    if not fits[best].is_good:  # the error that follows should speak of the likeliest column
        if best.name is None and known is None:  # the table may list only some of the nodes
            first = (c for c in fits if c.rank == Rank.FIRST and _tells_apart(c.ids(nodes), None))
            best = next(first, best)
        best = next((c for c in fits if c.rank <= Rank.ENDS_IN_ID), best)
    elif known is None:
        _require_unambiguous(nodes, edges, best, fits)
    return best.name, fits[best]


def better_id(
    nodes: Table, edges: Table, params: PrepareParams, known: pa.Array | None
) -> str | None:
    """For edges that do not fit `params.id`, a sentence that names a column that they do fit."""
    others = [c for c in id_candidates(nodes, params) if c.name != params.id]
    fits = _fits(nodes, edges, [str(params.edge_from), str(params.edge_to)], others, known)
    if name := next((c.name for c, fit in fits.items() if fit.is_good), None):
        return f"They fit the column {name!r}: name it with --id or prepare.id."
    return None


def _are_row_numbers(ids: pa.Array) -> bool:
    return bool(ids[:_SAMPLE].equals(row_numbers(min(len(ids), _SAMPLE))))


def _tells_apart(ids: pa.Array, known: pa.Array | None) -> bool:
    """Is each cell new, different and no measurement?"""
    clashes = known is not None and pc.is_in(ids, known).true_count
    fractions = pc.match_substring_regex(ids, FRACTION).true_count
    return len(ids.unique()) == len(ids) and not (clashes or fractions or ids.null_count)


def _fits(
    nodes: Table,
    edges: Table,
    ends: list[str],
    candidates: Iterable[Candidate],
    known: pa.Array | None,
) -> dict[Candidate, EndsFit]:
    """How well the edges fit each candidate, best first."""
    fits = {c: fit_edges(edges, ends, IdIndex(c.ids(nodes, known), known)) for c in candidates}
    return dict(sorted(fits.items(), key=lambda item: (item[1].absent, item[0].rank)))


def _require_unambiguous(
    nodes: Table, edges: Table, best: Candidate, fits: dict[Candidate, EndsFit]
) -> None:
    """A rival fits as well, or fits nearly as well and looks more like an ID."""
    for other, fit in fits.items():
        likelier = other.rank < min(best.rank, Rank.OTHER) and fit.is_good
        equal = other.rank == best.rank and fit.absent == fits[best].absent
        if other != best and (likelier or equal) and not other.ids(nodes).equals(best.ids(nodes)):
            chosen = "the row numbers, from 0," if best.name is None else repr(best.name)
            raise UserError(
                f"The edges in {edges.name} fit both {chosen} and {other.name!r} in "
                f"{nodes.name}. Name the ID column with --id or prepare.id."
            )
