"""Whether one end of the edges is another kind of node, whose numbers happen to be node IDs too.

In `account_id,device_id`, device 7 must not be taken for account 7.
"""

import re
from shlex import quote

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.params import ENDS_IN_ID, fold
from gcnpipe.inputs.infer.ends import END_OPTIONS, are_paired_names, as_numbers, shows_its_range
from gcnpipe.inputs.table import Table

_SAMPLE = 1_000_000  # rows
# Words for what one node is to another of its own kind.
RELATIVE = re.compile(
    "manager|supervisor|boss|reportsto|parent|mentor|refer|friend|follow|contact|neighbo|peer"
    "|partner|counterpart|recipient|receiver|cited|citing|related|other"
)


class SecondNodeSet(UserError):
    """One end of the edges seems to be a second set of nodes, as linked tables may have."""


def require_one_kind(nodes: Table, id_column: str | None, edges: Table, ends: list[str]) -> None:
    if found := other_kind(nodes, id_column, edges, ends):
        name, values = found
        raise SecondNodeSet(
            f"{edges.where(name)} runs from {values[0]:.0f} to {values[-1]:.0f} in "
            f"{len(values):,} values, like the IDs of another kind of node. If so, give "
            f"--link {quote(name)}=SET, with a name for them. If it holds the IDs of the node "
            f"table, name both ends with {END_OPTIONS}."
        )


def other_kind(
    nodes: Table, id_column: str | None, edges: Table, ends: list[str]
) -> tuple[str, Array] | None:
    """The end whose values, or values and name, suggest a second kind of node; and those values."""
    ids = np.arange(len(nodes.cells)) if id_column is None else as_numbers(nodes.cells[id_column])
    if not len(ids) or np.ptp(ids) > 4 * len(nodes.cells):  # sparse IDs do not fit by chance
        return None
    columns = [as_numbers(edges.cells[name], _SAMPLE) for name in ends]
    if not all(shows_its_range(column, edges.stream is None) for column in columns):
        return None
    pairs = np.column_stack(columns)
    pairs = pairs[np.isfinite(pairs).all(1)]
    is_ordered = abs(np.sign(pairs[:, 0] - pairs[:, 1]).sum()) == len(pairs)  # as citations are
    if is_ordered or (edges.has_header and names_mean_one_kind(*ends)):
        return None
    for (own, other), rows in [(ends, pairs), (ends[::-1], pairs[:, ::-1])]:
        has_id_name = bool(ENDS_IN_ID.search(other))
        keyed = has_id_name and id_column is not None and _noun(own) == _noun(id_column) != ""
        has_loops = (rows[:, 0] == rows[:, 1]).any()  # one kind seldom has them; two do by chance
        if not (is_own_set(rows[:, 1], rows[:, 0]) or (keyed and has_loops)):
            continue
        # Accounts and their branches form no cycle by chance, unless nearly all have a row.
        if _is_hierarchy(rows) and (not has_id_name or len(rows) >= 0.9 * len(nodes.cells)):
            continue
        return other, np.unique(rows[:, 1])
    return None


def _noun(name: str) -> str:
    return fold(name).removesuffix("id")


def names_mean_one_kind(one: str, other: str) -> bool:
    """As payer and payee do, or part and sub_part, or employee and manager."""
    shorter, longer = sorted([_noun(one), _noun(other)], key=len)
    twins = are_paired_names(one, other) and shorter[:1] == longer[:1]
    return (
        twins
        or (len(shorter) > 2 and longer.endswith(shorter))
        or any(map(RELATIVE.search, [shorter, longer]))
    )


def is_own_set(values: Array, others: Array) -> bool:
    """Are the values far fewer than the other end's, or do they stop short of them abruptly?"""
    distinct, others = np.unique(values), np.unique(others)
    if 4 * len(distinct) < len(others):
        return True
    beyond = np.count_nonzero(others > distinct[-1])
    span = min(beyond, np.ptp(distinct) + 1)
    just_below = np.count_nonzero(distinct > distinct[-1] - span)
    return bool(beyond >= 10 and just_below > 0.6 * span and len(values) >= 1.5 * len(distinct))


def _is_hierarchy(rows: Array) -> bool:
    """Has each node one parent, with no self loop and no cycle?"""
    if len(np.unique(rows[:, 0])) < len(rows) or (rows[:, 0] == rows[:, 1]).any():
        return False
    nodes, numbered = np.unique(rows, return_inverse=True)
    links = sp.coo_array((np.ones(len(rows)), numbered.reshape(-1, 2).T), [len(nodes)] * 2)
    return bool(sp.csgraph.connected_components(links, connection="strong")[0] == len(nodes))
