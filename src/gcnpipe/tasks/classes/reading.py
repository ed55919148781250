"""A column of labels as class numbers."""

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text, own_type
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.id_index import written_type
from gcnpipe.inputs.spelling import meaning
from gcnpipe.tasks.class_names import respellings, settle_names
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.markers import LabelCells, find_markers

MAX_ALONE = 20  # classes of one node; more, if they hold most nodes, are measurements or IDs


def read_classes(labels: LabelColumns, params: PrepareParams) -> Labelled:
    column = LabelCells.of(labels.first, params, labels.where())
    markers = find_markers(column.sizes, params, column.where)
    class_of = settle_names(column.without(markers), params, column.where, labels.are_new)
    classes = sorted(set(class_of.values()))

    numbers = {name: number for number, name in enumerate(classes)}
    by_cell = [numbers[class_of[cell]] if cell in class_of else -1 for cell in column.cells]
    encoded = np.array(by_cell, np.int32)[column.codes]
    nodes = np.flatnonzero(encoded >= 0)
    if not labels.are_new:
        _check_sizes(classes, np.bincount(encoded[nodes]), column.where)

    return Labelled(
        Classes(names=classes),
        Examples(nodes, encoded[nodes]),
        params.replace(classes=classes, unlabelled=[*params.unlabelled, *markers]),
        _label_type(labels, classes),
        column.idle,
        column.said(markers) + respellings(class_of),
    )


def _label_type(labels: LabelColumns, classes: list[str]) -> str:
    """A text file has no types, so whole numbers there count as integers."""
    if labels.decimal:
        return written_type(pa.array(classes))
    typed = labels.first if labels.among_words is None else labels.among_words
    values = set(map(meaning, as_text(typed.unique()).drop_null().to_pylist()))
    return own_type(typed if set(map(meaning, classes)) <= values else labels.first)


def _check_sizes(classes: list[str], sizes: Array, where: str) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise UserError(
            f"{where} has {found}. Label nodes of at least two classes, "
            "and check prepare.label and prepare.unlabelled."
        )
    if (alone := np.count_nonzero(sizes == 1)) > max(MAX_ALONE, sizes.sum() / 2):
        raise UserError(
            f"{where} has {len(classes):,} classes, and {alone:,} of them have one node each. "
            "Name another label column, or group the values into classes."
        )
