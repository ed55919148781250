"""A column of labels as numbers."""

from shlex import quote

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.numerals import to_floats
from gcnpipe.inputs.spelling import meaning
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.markers import SENTINEL, LabelCells, looks_like_marker
from gcnpipe.tasks.quantity.target import Quantity

LARGEST = 1e100  # its square, summed over any graph, is still finite


def read_quantity(labels: LabelColumns, params: PrepareParams) -> Labelled:
    column = LabelCells.of(labels.first, params, labels.where())
    markers = [cell for cell in column.sizes if looks_like_marker(cell)]  # none can be a number
    sizes = column.without(markers)
    texts = pa.array([cell.rstrip("% \xa0") if cell in sizes else None for cell in column.cells])
    if len(sizes) < 2 and not labels.are_new:
        raise UserError(f"{column.where} has under two different numbers. Check prepare.label.")
    by_cell = to_floats(texts, labels.decimal or ".", column.where)
    if (abs(by_cell) > LARGEST).any():
        cell = column.cells[int((abs(by_cell) > LARGEST).argmax())]
        raise UserError(f"{column.where} holds {cell!r}, and the limit is {LARGEST:g}. Mend it.")
    numbers = by_cell[column.codes]
    if not labels.are_new:  # a few new labels show no range, so `Quantity.adopt` checks those
        _ask_about_sentinels(column, by_cell, params)
    nodes = np.flatnonzero(~np.isnan(numbers))
    return Labelled(
        Quantity(),
        Examples(nodes, numbers[nodes]),
        params.replace(unlabelled=[*params.unlabelled, *markers]),
        "double",
        column.idle,
        column.said(markers),
    )


def _ask_about_sentinels(column: LabelCells, by_cell: Array, params: PrepareParams) -> None:
    """The lowest or highest value may be a -999 or 9999 that stands for no measurement."""
    values = np.unique(by_cell[~np.isnan(by_cell)])
    if len(values) < 3:
        return
    vouched = {meaning(str(value)) for value in params.classes}
    ends = [
        (values[0], values[0] < 2 * min(values[1], 0)),
        (values[-1], values[-1] > 2 * abs(values[-2])),
    ]
    for value, stands_apart in ends:
        cell = column.cells[int((by_cell == value).argmax())]
        is_telling = column.sizes[cell] > 1 or abs(value) >= 999
        if (
            stands_apart
            and is_telling
            and SENTINEL.fullmatch(f"{value:.15g}")
            and meaning(cell) not in vouched
        ):
            raise UserError(
                f"{column.where}: {cell!r} stands apart, and may mean that the number is unknown. "
                f"If so, say --unlabelled={quote(cell)}; "
                f"if it is a real value, --class={quote(cell)}."
            )
