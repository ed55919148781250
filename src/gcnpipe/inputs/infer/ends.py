"""Which columns of an edge table hold the two ends and the weight."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text
from gcnpipe.data.schema import PrepareParams, fold
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.numerals import NUMERAL, are_times
from gcnpipe.inputs.table import ROW_INDEX, Table

_END_NAMES = [
    re.compile(rf":?(id|node)?({words}|{neo4j}(?=node|id))(node|vertex|account|user)?(id)?")
    for words, neo4j in [
        ("source|src|from|sender", "start"),
        ("target|dst|dest|destination|to|receiver", "end"),
    ]
]
_NOT_ENDS = {fold(ROW_INDEX), "edgeid", "index", "weight", "amount", "count", "rating", "score"}
_SAMPLE = 20_000  # rows that show whether a column holds node IDs
_SETTLE = "--edge-from and --edge-to (prepare.edge_from and prepare.edge_to)"


@dataclass(frozen=True)
class Fit:
    ends: list[str]  # two, or more if more hold node IDs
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


def named_ends(edges: Table, params: PrepareParams, new: bool) -> list[str]:
    """The two columns that the params or the header name as the ends, if either does."""
    start, end = params.edge_from, params.edge_to
    if new and not (edges.get(start) and edges.get(end)):  # new edges may have another header
        start = end = None
    if start is not None and end is not None:
        ends = [edges.find(start, "edge_from"), edges.find(end, "edge_to")]
        if ends[0] == ends[1]:
            raise UserError("prepare.edge_from and prepare.edge_to must name different columns.")
        return ends
    if start or end:
        raise UserError("Set both prepare.edge_from and prepare.edge_to, or neither.")
    return usual_ends(edges.names)


def end_candidates(edges: Table, params: PrepareParams) -> list[str]:
    """The columns that could hold the ends. With no header, the first two do."""
    weight = edges.get(params.weight) if isinstance(params.weight, str) else None
    names = [n for n in edges.names if fold(n) not in _NOT_ENDS and has_text(edges.cells[n])]
    names = [name for name in names if name != weight]
    if len(names) < 2:
        raise UserError(
            f"{edges.name} needs two columns of node IDs, and has only {edges.names}. "
            "Separate them with commas, semicolons, tabs or spaces."
        )
    return names if edges.has_header else names[:2]


def fit_edges(edges: Table, candidates: list[str], index: IdIndex) -> Fit:
    """The candidates that hold node IDs, or else the two that come closest."""
    sample = edges.cells[:_SAMPLE]
    absent = {name: index.find(sample[name]) == ABSENT for name in candidates}
    counts = {name: int(rows.sum()) for name, rows in absent.items()}
    best = sorted(counts, key=counts.__getitem__)[:2]
    ends = [name for name in candidates if name in best or is_few(counts[name], len(sample))]
    return Fit(ends, int((absent[best[0]] | absent[best[1]]).sum()), len(sample))


def choose_ends(edges: Table, fit: Fit, new: bool) -> list[str]:
    """The two ends among the columns that fit, or a question if the table does not tell.

    Where node IDs are small integers, so are amounts, stars and other tables' IDs. Those show by
    running through a range of their own.
    """
    names = fit.ends
    pairs = [list(pair) for pair in combinations(names, 2) if _are_twins(*pair)]
    if len(pairs) == 1 or not fit.is_good:  # edges that do not fit are refused when they are read
        return pairs[0] if len(pairs) == 1 else names[:2]
    numbers = {name: _numbers(edges.cells[name]) for name in names}
    highest = max(values.max(initial=0) for values in numbers.values())
    whole = edges.stream is None  # the first rows of a sorted column also keep to a short range
    apart = [name for name in names if _has_own_range(numbers[name], highest, whole)]
    if len(names) == 2 and apart and not new:  # new nodes do have a range of their own
        values = numbers[apart[0]]
        raise UserError(
            f"{edges.where(apart[0])} runs from {values.min():.0f} to {values.max():.0f}, like the "
            "IDs of another kind of node, and gcnpipe reads only one kind so far. If it does hold "
            f"the IDs of the node table, name both ends with {_SETTLE}."
        )
    if len(names) > 2:
        names = [name for name in names if name not in apart and not _counts_rows(numbers[name])]
    if len(names) != 2:
        raise UserError(
            f"{edges.name}: the columns {some(list(map(repr, fit.ends)))} all hold values that are "
            f"node IDs. Name the two ends with {_SETTLE}."
        )
    return names


def find_weight(edges: Table, params: PrepareParams, ends: list[str]) -> str | bool:
    """The column named weight, or the third of three with no header; or False for none."""
    if isinstance(params.weight, str):
        return edges.find(params.weight, "weight")
    if params.weight is False:
        return False
    rest = [name for name in edges.names if name not in ends]
    if edges.has_header:
        found = [name for name in rest if fold(name) in ("weight", "weights")]
    else:
        first = edges.cells[rest[0]].drop_null()[:1].to_pylist() if len(rest) == 1 else []
        found = rest if first and NUMERAL.fullmatch(first[0]) else []
    return next((name for name in found if not holds_times(edges, name)), False)


def holds_times(edges: Table, name: str) -> bool:
    return are_times(_numbers(edges.cells[name]))


def _are_twins(one: str, other: str) -> bool:
    """Do the names differ only a little, as payer and payee, user_a and user_b or u and v do?"""
    one, other = (fold(name).removesuffix("id") for name in (one, other))
    shared = len(list(takewhile(bool, map(str.__eq__, one, other))))
    return max(len(one), len(other)) - shared <= (3 if shared >= 3 else 1)


def _numbers(column: Column) -> Array:
    """An even sample of the column's values, or nothing unless they are all plain numbers."""
    if not has_text(column):
        return np.empty(0)
    try:
        return np.array(as_text(column[:: 1 + len(column) // _SAMPLE]).drop_null().tolist(), float)
    except ValueError:
        return np.empty(0)


def _has_own_range(values: Array, highest: float, whole: bool) -> bool:
    """Do the values repeat and fill a range, which stops well short of another column's?"""
    distinct = np.unique(values)
    if len(values) < max(20, 1.5 * len(distinct)) or not (whole or (np.diff(values) < 0).any()):
        return False
    low, high = distinct[[0, -1]]
    return bool(len(distinct) > 0.6 * (high - low + 1) and high - low < 0.85 * (highest - low))


def _counts_rows(values: Array) -> bool:
    """Is it the edges' own ID, which rises by the same step in every row?"""
    return len(values) > 2 and values[1] > values[0] and not np.ptp(np.diff(values))
