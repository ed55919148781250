"""From a table of ID pairs to pairs of node numbers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.numerals import to_floats
from gcnpipe.inputs.table import Table


@dataclass(frozen=True)
class Edges:
    pairs: Array  # [E, 2] int32
    weights: Array | None = None  # [E] float32
    absent: int = 0  # rows left out, as they name a node that does not exist
    example: str | None = None  # the first such node
    columns: pa.Table | None = None  # [E] the table's other columns

    @property
    def mostly_found(self) -> bool:
        return is_few(self.absent, self.absent + len(self.pairs))

    def warnings(self) -> list[str]:
        """A line for each reason why edges will play no part."""
        lines = []
        if self.absent:
            cause = f"name a node that has no row, such as {self.example!r}"
            lines.append(f"Edges left out, as they {cause}: {self.absent:,}")
        if self.weights is not None and (weightless := np.count_nonzero(self.weights == 0)):
            lines.append(f"Edges left out, as their weight is 0: {weightless:,}")
        return lines

    def complaint(self, edges: str, nodes: str) -> str:
        return (
            f"{self.absent:,} of the {self.absent + len(self.pairs):,} edges in {edges} name a "
            f"node that is not in {nodes}, such as {self.example!r}."
        )


def is_few(count: int, total: int) -> bool:
    """One in twenty; or, as a handful says little about a small file, three if under half."""
    return 20 * count <= total or (count <= 3 and 2 * count < total)


def no_edges(table: Table) -> UserError:
    return UserError(f"{table.name} has no edges. Give one pair of node IDs in each row.")


def number_edges(
    table: Table, ends: list[str], weight: str | None, index: IdIndex, others: Sequence[str] = ()
) -> Edges:
    """Look up both ends of every row, a batch at a time."""
    pairs, weights = [np.empty((0, 2), np.int32)], [np.empty(0, np.float32)]
    rows, example, cells = 0, None, []
    for batch in table.batches([*ends, *others, *([weight] if weight else [])]):
        found = np.stack([index.find(batch[e], table.where(e)) for e in ends], 1)
        kept: Array | slice = slice(None)
        if (absent := found == ABSENT).any():
            row, side = divmod(int(absent.argmax()), 2)
            example = example or str(batch[ends[side]][row].as_py() or "")
            kept = ~absent.any(1)
        pairs.append(found[kept])
        if others:
            rest = batch.select(others)
            cells.append(rest if isinstance(kept, slice) else rest.filter(kept))
        if weight:
            numbers = to_floats(batch[weight], table.decimal or ".", table.where(weight))
            weights.append(check_weights(numbers, table.where(weight), rows)[kept])
        rows += len(found)
    joined = np.concatenate(pairs)
    return Edges(
        joined,
        np.concatenate(weights) if weight else None,
        rows - len(joined),
        example,
        pa.concat_tables(cells) if cells else None,
    )


def check_weights(weights: Array, where: str, rows_before: int = 0) -> Array:
    """The weights as float32, if each is a number of at least zero."""
    usable = (weights >= 0) & (weights <= np.finfo(np.float32).max)
    if not usable.all():
        row = int(usable.argmin())
        fault = "a negative weight" if weights[row] < 0 else "no usable weight"
        raise UserError(
            f"{where}: edge {rows_before + row + 1} has {fault} ({weights[row]:g}). Give every "
            "edge a number of at least 0, or set prepare.weight to false to read no weights."
        )
    return weights.astype(np.float32, copy=False)
