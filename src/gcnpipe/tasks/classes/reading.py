"""A column of labels as class numbers."""

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import from_bytes, own_type
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.schema import PrepareParams
from gcnpipe.inputs.id_index import written_type
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.markers import LabelCells, find_markers
from gcnpipe.tasks.names import respellings, settle_names

MAX_ALONE = 20  # classes of one node; more, if they hold most nodes, are measurements or IDs


def read_classes(labels: LabelColumns, params: PrepareParams) -> Labelled:
    column = LabelCells.of(labels.first, params, labels.where())
    markers = find_markers(column.sizes, params.classes, column.where)
    class_of = settle_names(column.without(markers), params, column.where)
    classes = sorted(set(class_of.values()))

    numbers = {name: number for number, name in enumerate(classes)}
    by_cell = [numbers[class_of[cell]] if cell in class_of else -1 for cell in column.cells]
    encoded = np.array(by_cell, np.int32)[column.codes]
    nodes = np.flatnonzero(encoded >= 0)
    _check_sizes(classes, np.bincount(encoded[nodes]), column.where)

    names = from_bytes(name.encode() for name in classes)
    return Labelled(
        Classes(names=classes),
        Examples(nodes, encoded[nodes]),
        params.replace(classes=classes, unlabelled=[*params.unlabelled, *markers]),
        written_type(names) if labels.decimal else own_type(labels.first),
        column.idle,
        column.said(markers) + respellings(class_of),
    )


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
