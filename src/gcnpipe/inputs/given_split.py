"""The input's own split, from a column of words or from masks, as part numbers."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, is_text
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.spelling import distinct, truth
from gcnpipe.inputs.table import Table

NO_PART = -1
MASK_NAMES = ["train_mask", "val_mask", "test_mask"]
PART_WORDS = (
    dict.fromkeys(["train", "training"], 0)
    | dict.fromkeys(["validation", "val", "valid", "validate", "dev"], 1)
    | dict.fromkeys(["test", "testing"], 2)
    | dict.fromkeys(["", "none", "unused", "unlabelled", "unlabeled"], NO_PART)
)


def find_split(table: Table, params: PrepareParams) -> str | None:
    """A column that says train and test, and only the names of parts; or is called split."""
    taken = {table.get(name) for name in [*params.labels, params.id, *params.columns]}
    for name in table.names:
        column = table.cells[name]
        words = is_text(column) or pa.types.is_dictionary(column.type)
        if name in taken or not words:
            continue
        if name == table.get("split") and PART_WORDS["train"] in _parts_named(column):
            return name  # a word that names no part is refused when it is read
        if None not in _parts_named(column[:20]):
            parts = _parts_named(column)
            if None not in parts and {PART_WORDS["train"], PART_WORDS["test"]} <= parts:
                return name
    return None


def parts_from_table(table: Table, split: str | None) -> Array | None:
    """[1, N] part numbers from the column `split`, or else from any columns of masks."""
    if split is not None:
        return parts_from_words(table.cells[split], table.where(split))
    names = [table.get(name) for name in MASK_NAMES]
    masks = [mask_from_words(table.cells[n], table.where(n)) if n else None for n in names]
    return parts_from_masks(masks, len(table.cells), table.name)


def parts_from_words(column: Column, where: str) -> Array:
    """[1, N] part numbers from a column that says train, validation or test."""
    codes, words = distinct(column, where)
    if odd := [word for word in words if word.casefold() not in PART_WORDS]:
        raise UserError(
            f"{where} holds {odd[0]!r}. A split column says train, validation, test or nothing. "
            "If it is not one, give its kind under prepare.columns."
        )
    return np.array([PART_WORDS[word.casefold()] for word in words], np.int8)[codes][None]


def mask_from_words(column: Column, where: str) -> Array:
    """[N] booleans from a column that says true or false, 1 or 0, yes or no."""
    codes, words = distinct(column, where)
    if odd := [word for word in words if word and truth(word) is None]:
        raise UserError(f"{where} holds {odd[0]!r}. A mask says true, false or nothing.")
    return np.array([bool(truth(word)) for word in words])[codes]


def parts_from_masks(masks: Sequence[Array | None], nodes: int, where: str) -> Array | None:
    """[S, N] part numbers from the train, validation and test masks, if there are any.

    Each is [N], [S, N], [N, S] or None.
    """
    if all(mask is None for mask in masks):
        return None
    arrays = [np.zeros(nodes, bool) if mask is None else np.asarray(mask) for mask in masks]
    rows = [np.atleast_2d(mask if mask.shape[-1:] == (nodes,) else mask.T) for mask in arrays]
    splits = max(map(len, rows))
    parts = np.full((splits, nodes), NO_PART, np.int8)
    for number, mask in enumerate(rows):
        if mask.shape not in ((1, nodes), parts.shape) or not np.isin(mask, (0, 1)).all():
            raise UserError(f"{where}: a mask needs true or false for each of the {nodes} nodes.")
        chosen = np.broadcast_to(mask.astype(bool), parts.shape)
        if len(twice := np.argwhere(chosen & (parts != NO_PART))):
            raise UserError(
                f"{where}: node {twice[0, 1]} is in two masks, counting from 0. Keep it in one."
            )
        parts[chosen] = number
    return parts


def parts_of_folds(fold: Array) -> Array:
    """[K, N] part numbers in which each fold, numbered from 0, is the test part in turn."""
    tested = fold == np.arange(fold.max() + 1)[:, None]
    return np.where(fold < 0, NO_PART, PART_WORDS["test"] * tested).astype(np.int8)


def _parts_named(column: pa.ChunkedArray) -> set[int | None]:
    words = as_text(column).unique().drop_null().to_pylist()
    return {PART_WORDS.get(word.strip().casefold()) for word in words}
