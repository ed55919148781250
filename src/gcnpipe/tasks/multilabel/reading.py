"""Several labels a node, from a list in each cell or from a column of 0 and 1 for each label."""

from collections import Counter
from shlex import quote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text, has_text, own_type, whole
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import LabelColumns
from gcnpipe.data.params import Marker, PrepareParams
from gcnpipe.inputs.spelling import meaning, truth
from gcnpipe.tasks.class_names import respellings, settle_names
from gcnpipe.tasks.guess import SEPARATORS, separator_of, split_labels
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.markers import LabelCells, find_markers, looks_like_marker
from gcnpipe.tasks.multilabel.target import MultiLabel

_JOINT = "\0"  # between the items of a real list, once it is text
_UNKNOWN = -1


def read_multilabel(labels: LabelColumns, params: PrepareParams) -> Labelled:
    labelled = (_from_columns if labels.cells.num_columns > 1 else _from_lists)(labels, params)
    if not (labelled.examples.targets.any() or labels.are_new):
        raise UserError(f"{labels.where()} has no labels. Check prepare.label.")
    return labelled


def _from_lists(labels: LabelColumns, params: PrepareParams) -> Labelled:
    """A blank cell is unlabelled, and [] says that a node has none of the labels."""
    written = has_text(labels.first)
    column = LabelCells.of(labels.first if written else _as_text(labels), params, labels.where())
    markers = find_markers(column.sizes, params, column.where, one_each=False)
    cells = column.without(markers)
    separator = _separator(cells, params.classes if labels.are_new else [])
    lists = {cell: split_labels(cell, separator) if written else _items(cell) for cell in cells}

    sizes: Counter[str] = Counter()
    for cell, parts in lists.items():
        sizes.update(dict.fromkeys(parts, cells[cell]))
    name_of = settle_names(sizes, params, column.where, labels.are_new)
    names = sorted(set(name_of.values()))
    places = {name: place for place, name in enumerate(names)}
    by_cell = np.zeros((len(column.cells), len(names)), bool)
    for row, cell in enumerate(column.cells):
        by_cell[row, [places[name_of[part]] for part in lists.get(cell, [])]] = True

    nodes = np.flatnonzero(np.array([cell in lists for cell in column.cells])[column.codes])
    return Labelled(
        MultiLabel(names=names),
        Examples(nodes, by_cell[column.codes[nodes]]),
        params.replace(classes=names, unlabelled=[*params.unlabelled, *markers]),
        "string" if written else own_type(whole(labels.first).flatten()),
        notes=column.idle,
        warnings=column.said(markers) + respellings(name_of),
    )


def _as_text(labels: LabelColumns) -> pa.Array:
    lists = whole(labels.first)
    if not hasattr(lists, "value_lengths") or not has_text(lists.flatten()):
        raise UserError(f"{labels.where()} holds {lists.type} values. Give lists of labels.")
    lists = lists.cast(pa.list_(lists.type.value_type))
    texts = pa.ListArray.from_arrays(lists.offsets, as_text(lists.values).fill_null(""))
    joined = pc.binary_join_element_wise("[", pc.binary_join(texts, _JOINT), "]", "")
    return pc.if_else(lists.is_valid(), joined, None)


def _items(cell: str) -> list[str]:
    return [item.strip() for item in cell[1:-1].split(_JOINT) if item.strip()]


def _separator(cells: dict[str, int], known: list[Marker]) -> str:
    """A few new cells show no pattern, so there it is the mark that leaves only `known` labels."""
    names = {meaning(str(name)) for name in known}
    for mark in SEPARATORS if names else "":
        if all(meaning(part) in names for cell in cells for part in split_labels(cell, mark)):
            return mark
    present = (mark for mark in "|;," if any(mark in cell for cell in cells))
    return separator_of(cells) or next(present, "|")


def _from_columns(labels: LabelColumns, params: PrepareParams) -> Labelled:
    """A row of blanks is unlabelled. In a column that never says no, a blank says it."""
    names = labels.cells.column_names
    marks = np.column_stack([_marks(labels, name, params) for name in names])
    any_known = (marks != _UNKNOWN).any(1)
    says_no = (marks == 0).any(0)
    complete = ((marks != _UNKNOWN) | ~says_no).all(1)
    nodes = np.flatnonzero(any_known & complete)
    partial = np.count_nonzero(any_known & ~complete)
    line = f"Nodes taken as unlabelled, as some of their label columns are blank: {partial:,}"
    return Labelled(
        MultiLabel(names=names),
        Examples(nodes, marks[nodes] == 1),
        params.replace(classes=names),
        warnings=[line] if partial else [],
    )


def _marks(labels: LabelColumns, name: str, params: PrepareParams) -> Array:
    """[N] 1, 0 or _UNKNOWN."""
    column = LabelCells.of(labels.cells[name], params, labels.where(name))
    known = {cell: truth(cell) for cell in column.sizes if not looks_like_marker(cell)}
    if odd := [cell for cell, said in known.items() if said is None]:
        raise UserError(
            f"{column.where} holds {odd[0]!r}. Each of several label columns must say 1 or 0, or "
            f"yes or no. If it means unknown, say --unlabelled={quote(odd[0])}."
        )
    return np.array([known.get(cell, _UNKNOWN) for cell in column.cells], np.int8)[column.codes]
