"""Which columns of an edge table hold the two ends and the weight."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations, takewhile

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text
from gcnpipe.data.params import PrepareParams, fold
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.numerals import NUMERAL, are_times
from gcnpipe.inputs.table import ROW_INDEX, Table

_END_NAMES = [
    re.compile(rf":?(id|node)?({words}|{neo4j}(?=node|id))(node|vertex|account|user)?(id)?")
    for words, neo4j in [
        ("source|src|from|sender", "start"),
        ("target|dst|dest|destination|to|receiver|recipient", "end"),
    ]
]
_NOT_ENDS = {fold(ROW_INDEX), "edgeid", "index", "weight", "amount", "count", "rating", "score"}
_SAMPLE = 20_000  # rows that show whether a column holds node IDs
END_OPTIONS = "--edge-from and --edge-to (prepare.edge_from and prepare.edge_to)"


@dataclass(frozen=True)
class EndsFit:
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


def stated_ends(edges: Table, params: PrepareParams, new: bool) -> list[str]:
    """The two columns that the params name as the ends, if they do."""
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
    return []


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


def fit_edges(edges: Table, candidates: list[str], index: IdIndex) -> EndsFit:
    """The candidates that hold node IDs, or else the two that come closest."""
    sample = edges.cells[:_SAMPLE]
    absent = {name: index.find(sample[name]) == ABSENT for name in candidates}
    counts = {name: int(rows.sum()) for name, rows in absent.items()}
    best = sorted(counts, key=counts.__getitem__)[:2]
    ends = [name for name in candidates if name in best or is_few(counts[name], len(sample))]
    return EndsFit(ends, int((absent[best[0]] | absent[best[1]]).sum()), len(sample))


def choose_ends(edges: Table, fit: EndsFit) -> list[str]:
    """The two ends among the columns that fit, or a question if the table does not tell.

    Where node IDs are small integers, so are amounts, scores and ages. Those show by keeping to a
    range of their own. Twin names, such as payer and payee, only break a tie.
    """
    names = fit.ends
    twins = [list(pair) for pair in combinations(names, 2) if are_paired_names(*pair)]
    if len(names) == 2 or not fit.is_good:  # edges that do not fit are refused when they are read
        return twins[0] if len(twins) == 1 else names[:2]
    names = _spanning_the_ids(edges, names)
    left = [pair for pair in twins if set(pair) <= set(names)]
    parted = any((one in names) != (other in names) for one, other in twins)
    if len(names) == 3 and len(left) == 1:
        return left[0]
    if len(names) != 2 or (parted and not left):
        raise _which_two(edges, fit.ends)
    return names


def are_misnamed(edges: Table, usual: list[str], fit: EndsFit, nodes: int) -> bool:
    """Do the `usual` ends hold no nodes while other columns do, as when `source` says web or app?

    `fit` is that of all the columns.
    """
    if not fit.is_good:
        return False
    if not set(usual) <= set(fit.ends):  # stars and counts must not stand in for misspelt ends
        sample, others = edges.cells[:_SAMPLE], set(fit.ends) - set(usual)
        varied = [n for n in others if 4 * len(sample[n].unique()) >= min(nodes, len(sample))]
        return len(varied) >= 2 or bool(usual_ends(fit.ends))
    wide = _spanning_the_ids(edges, fit.ends)
    if len(wide) >= 2 and not set(wide) & set(usual):  # from and to may be hours
        raise _which_two(edges, fit.ends)
    return False


def _which_two(edges: Table, names: list[str]) -> UserError:
    return UserError(
        f"{edges.name}: the columns {some(list(map(repr, names)))} all hold values that are "
        f"node IDs. Name the two ends with {END_OPTIONS}."
    )


def named_weights(edges: Table) -> list[str]:
    return [name for name in edges.names if fold(name) in ("weight", "weights")]


def find_weight(edges: Table, params: PrepareParams, ends: list[str]) -> str | bool:
    """The column named weight, or the third of three with no header; or False for none."""
    if isinstance(params.weight, str):
        return edges.find(params.weight, "weight")
    if params.weight is False:
        return False
    rest = [name for name in edges.names if name not in ends]
    if edges.has_header:
        found = [name for name in named_weights(edges) if name in rest]
    else:
        first = edges.cells[rest[0]].drop_null()[:1].to_pylist() if len(rest) == 1 else []
        found = rest if first and NUMERAL.fullmatch(first[0]) else []
    return next((name for name in found if not holds_times(edges, name)), False)


def holds_times(edges: Table, name: str) -> bool:
    return are_times(as_numbers(edges.cells[name]))


def are_paired_names(one: str, other: str) -> bool:
    """Do the names differ only in their endings, as payer and payee, a1 and a2 or u and v do?"""
    one, other = (re.sub(r"(?<=...)id$", "", fold(name)) for name in (one, other))
    shared = len(list(takewhile(bool, map(str.__eq__, one, other, strict=False))))
    shorter, longer = sorted([len(one), len(other)])
    return shared < shorter and longer - shared <= (3 if shared >= 3 else 1)


def as_numbers(column: Column, most: int = _SAMPLE) -> Array:
    """An even sample of the column, NaN where blank; or nothing unless it holds plain numbers."""
    try:
        sample = as_text(column[:: 1 + len(column) // most]).cast(pa.float64())
    except pa.ArrowException:
        return np.empty(0)
    return sample.to_numpy(zero_copy_only=False)


def shows_its_range(values: Array, whole: bool) -> bool:
    """A few rows do not, nor do the first rows of a sorted column."""
    return len(values) >= 20 and (whole or bool((np.diff(values) < 0).any()))


def _spanning_the_ids(edges: Table, names: list[str]) -> list[str]:
    """Those columns that neither keep to a range of their own nor count the rows."""
    columns, whole = [as_numbers(edges.cells[name]) for name in names], edges.stream is None
    return [
        name
        for name, values in zip(names, columns, strict=True)
        if not (_has_own_range(values, columns, whole) or _counts_rows(values))
    ]


def _has_own_range(values: Array, columns: list[Array], whole: bool) -> bool:
    """Do the values fill a range that stops short of another column's, or keep to half of it?"""
    distinct = np.unique(values[np.isfinite(values)])
    if not shows_its_range(values, whole) or not 0 < 1.5 * len(distinct) <= len(values):
        return False
    low, most, high = np.quantile(distinct, [0, 0.9, 1])
    reach = max(np.nanmax(column, initial=0) for column in columns) - low
    fills = len(distinct) > 0.6 * (high - low + 1) and high - low < 0.85 * reach
    return bool(fills or most - low < 0.5 * reach)


def _counts_rows(values: Array) -> bool:
    """Is it the edges' own ID, which rises by the same step in every row?"""
    return len(values) > 2 and values[1] > values[0] and not np.ptp(np.diff(values))
