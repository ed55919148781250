"""Which columns of an edge table hold the two ends and the weight."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import as_text, has_text
from gcnpipe.graph.columns import PrepareParams, fold
from gcnpipe.graph.edges import is_few
from gcnpipe.graph.ids import ABSENT, IdIndex
from gcnpipe.graph.numbers import NUMERAL
from gcnpipe.graph.table import ROW_INDEX, Table

_END_NAMES = [
    re.compile(rf":?(id|node)?({words}|{neo4j}(?=node|id))(node|vertex|account|user)?(id)?")
    for words, neo4j in [
        ("source|src|from|sender", "start"),
        ("target|dst|dest|destination|to|receiver", "end"),
    ]
]
_NOT_ENDS = {fold(ROW_INDEX), "edgeid", "index", "weight"}
_SAMPLE = 20_000  # rows that show whether a column holds node IDs


@dataclass(frozen=True)
class Fit:
    ends: list[str]
    absent: int  # sampled rows that name an absent node
    total: int

    @property
    def is_good(self) -> bool:
        return is_few(self.absent, self.total)


def usual_ends(names: Iterable[str]) -> list[str]:
    """The two names that mean from and to, if both are there."""
    names = list(names)
    found = [[name for name in names if usual.fullmatch(fold(name))] for usual in _END_NAMES]
    return [found[0][0], found[1][0]] if all(found) else []


def end_candidates(edges: Table, params: PrepareParams, new: bool) -> list[str]:
    """The two columns that hold the ends if names settle it, or else all that could."""
    named = [params.edge_from, params.edge_to]
    if new and not all(edges.get(name) for name in named):  # new edges may have another header
        named = [None, None]
    if named[0] is not None and named[1] is not None:
        ends = [edges.find(named[0], "edge_from"), edges.find(named[1], "edge_to")]
        if ends[0] == ends[1]:
            raise UserError("prepare.edge_from and prepare.edge_to must name different columns.")
        return ends
    if any(named):
        raise UserError("Set both prepare.edge_from and prepare.edge_to, or neither.")
    weight = edges.get(params.weight) if isinstance(params.weight, str) else None
    names = [n for n in edges.names if fold(n) not in _NOT_ENDS and has_text(edges.cells[n])]
    names = [name for name in names if name != weight]
    if len(names) < 2:
        raise UserError(
            f"{edges.name} needs two columns of node IDs, and has only {edges.names}. "
            "Separate them with commas, semicolons, tabs or spaces."
        )
    return (usual_ends(names) or _likely_ends(edges, names)) if edges.has_header else names[:2]


def fit_edges(edges: Table, candidates: list[str], index: IdIndex) -> Fit:
    """The first two candidates that hold node IDs, or else the two that come closest."""
    sample = edges.cells[:_SAMPLE]
    absent = {name: index.find(sample[name]) == ABSENT for name in candidates}
    counts = {name: int(rows.sum()) for name, rows in absent.items()}
    ranked = sorted(counts, key=lambda n: 0 if is_few(counts[n], len(sample)) else counts[n])
    ends = candidates if len(candidates) == 2 else [n for n in edges.names if n in ranked[:2]]
    return Fit(ends, int((absent[ends[0]] | absent[ends[1]]).sum()), len(sample))


def find_weight(edges: Table, params: PrepareParams, ends: list[str]) -> str | bool | None:
    """The column named weight, or the third of three with no header."""
    if isinstance(params.weight, str):
        return edges.find(params.weight, "weight")
    if params.weight is False:
        return False
    rest = [name for name in edges.names if name not in ends]
    if edges.has_header:
        return next((name for name in rest if fold(name) in ("weight", "weights")), None)
    first = edges.cells[rest[0]].drop_null()[:1].to_pylist() if len(rest) == 1 else []
    return rest[0] if first and NUMERAL.fullmatch(first[0]) else None


def _likely_ends(edges: Table, names: list[str]) -> list[str]:
    """Counts, ratings and the edges' own IDs would also pass for small integer node IDs."""
    sample = edges.cells[:_SAMPLE]
    distinct = {name: len(as_text(sample[name]).unique()) for name in names}
    fewest = min(distinct[name] for name in names[:2])
    names = names[:2] + [name for name in names[2:] if 4 * distinct[name] >= fewest]
    is_id = [fold(name).endswith("id") for name in names]
    if len(names) > 2 and distinct[names[0]] == len(sample) and is_id[0] and is_id[1] == is_id[2]:
        return [*names[1:], names[0]]  # as in transfer_id, payer, payee
    return names
