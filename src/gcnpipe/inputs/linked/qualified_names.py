"""The table and column that an option means by `status` or `loan.status`."""

from collections.abc import Mapping
from shlex import quote

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.params import fold
from gcnpipe.inputs.infer.roles import LABEL_NAMES
from gcnpipe.inputs.linked.name_matching import mentions
from gcnpipe.inputs.table import Table

ColumnRef = tuple[str, str]  # a table's name, and one of its columns


def find_columns(wanted: str, tables: Mapping[str, Table]) -> list[ColumnRef]:
    found = [
        (name, column)
        for name, table in tables.items()
        if fold(wanted.partition(".")[0]) == fold(name)
        and (column := table.get(wanted.partition(".")[2]))
    ]
    return found or [(name, c) for name, table in tables.items() if (c := table.get(wanted))]


def require_columns(wanted: str, tables: Mapping[str, Table], option: str) -> list[ColumnRef]:
    if found := find_columns(wanted, tables):
        return found
    names = [f"{name}.{column}" for name, table in tables.items() for column in table.names]
    bare = [column for table in tables.values() for column in table.names]
    remedy = suggest(wanted, names if "." in wanted else dict.fromkeys(bare))
    raise UserError(f"No table has a column {wanted!r} (--{option}, prepare.{option}). {remedy}")


def find_labels(
    wanted: list[str], nodes: Mapping[str, Table], first: str | None
) -> list[ColumnRef]:
    """A bare name means the column of the table `first`, if that has one."""
    if len(wanted) == 1 and not find_columns(wanted[0], nodes):  # --label news,sport
        wanted = [name.strip() for name in wanted[0].split(",")]
    if not wanted:
        usual = [place for name in LABEL_NAMES for place in find_columns(name, nodes)]
        if len(usual) != 1:
            raise UserError("Name the column to predict, with --label COLUMN or TABLE.COLUMN.")
        return usual
    labels = []
    for name in wanted:
        found = require_columns(name, nodes, "label")
        likely = [p for p in found if p[0] == first] or [
            p for p in found if mentions(p[0], "label")
        ]
        if len(found := likely or found) > 1:
            options = " or ".join(f"--label {table}.{quote(column)}" for table, column in found)
            raise UserError(f"Several tables have a column {name!r}. Say which, with {options}.")
        labels += found
    return list(dict.fromkeys(labels))
