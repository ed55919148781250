"""From columns of keys to the edges of a relation."""

import re
from dataclasses import dataclass, field
from shlex import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text
from gcnpipe.inputs.edge_only import EDGE_ONLY_ADVICE
from gcnpipe.inputs.edges import is_few
from gcnpipe.inputs.id_index import ABSENT, names_no_node
from gcnpipe.inputs.linked.node_sets import NodeSet
from gcnpipe.inputs.table import Table, concat_batches, is_position


@dataclass
class KeyColumn:
    """Looks up a column's keys, a batch at a time, and counts those that match no node."""

    table_name: str
    table: Table
    column: str
    target: NodeSet
    filled: int = 0
    absent: int = 0
    examples: list[str] = field(default_factory=list)  # two different ones, at most

    def find(self, cells: pa.Table) -> Array:
        found = self.target.find(cells[self.column], self.table.where(self.column))
        missed = as_text(cells[self.column].filter(found == ABSENT))
        strays = missed.filter(pc.invert(names_no_node(missed)))
        self.filled += len(found) - len(missed) + len(strays)
        self.absent += len(strays)
        self.examples = list(dict.fromkeys(self.examples + strays.unique()[:2].to_pylist()))[:2]
        return found

    def check(self, is_update: bool) -> list[str]:
        """A warning if some keys matched no node, and an error if too many did."""
        if not self.absent:
            return []
        where, example = self.table.where(self.column), self.examples[0]
        complaint = (
            f"{where}: {self.absent:,} of the {self.filled:,} keys are not IDs of "
            f"{self.target.name}, such as {example!r}."
        )
        if is_update and self.absent > 3 and 2 * self.absent > self.filled:
            raise UserError(f"{complaint} Spell IDs as in training, and give new nodes a row.")
        means_none = len(self.examples) == 1 and self.absent < self.filled  # as 0 may
        if not (is_update or means_none or is_few(self.absent, self.filled)):
            raise UserError(
                f"{complaint} Check that both tables spell IDs alike. If it holds other keys, "
                f"name their set with --link {self.table_name}.{quote(self.column)}=SET, or give "
                f"=none (prepare.tables.{self.table_name}.links). {EDGE_ONLY_ADVICE}"
            )
        return [
            f"Rows of {self.table_name} whose {self.column} is not in {self.target.name}, such as "
            f"{example!r}, left unlinked: {self.absent:,}"
        ]


def read_edges(ends: list[KeyColumn], others: list[str]) -> tuple[Array, pa.Table | None, int]:
    """An edge table's [E, 2] pairs, their `others` columns, and the count of all its rows."""
    table, rows = ends[0].table, 0
    pairs, cells = [np.empty((0, 2), np.int32)], []
    for batch in table.batches([*(end.column for end in ends), *others]):
        found = np.stack([end.find(batch) for end in ends], 1)
        kept = (found != ABSENT).all(1)
        pairs.append(found if kept.all() else found[kept])
        cells.append(batch.select(others) if kept.all() else batch.select(others).filter(kept))
        rows += len(found)
    columns = concat_batches(cells, table.name) if others and cells else None
    return np.concatenate(pairs), columns, rows


def column_relations(table: str, links: dict[str, str]) -> dict[str, list[str]]:
    """Each relation's name and columns. actor_1 and actor_2 make one, if they hold one set."""
    groups: dict[tuple[str, str], list[str]] = {}
    for column, target in links.items():
        stem = column if is_position(column) else re.sub(r"[\s_-]?\d+", "", column)
        groups.setdefault((stem or column, target), []).append(column)
    stems = [stem for stem, _ in groups]
    return {
        f"{table}.{stem if len(columns) > 1 and stems.count(stem) == 1 else columns[0]}": columns
        for (stem, _), columns in groups.items()
    }
