"""Labels as class numbers, and the input's own split as part numbers."""

from collections.abc import Sequence

import numpy as np

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import Column, as_text, has_text, to_positions
from gcnpipe.graph.columns import Marker
from gcnpipe.graph.graph import UNLABELLED

MAX_CLASSES = 2000  # scores take N x C floats, and the confusion matrix C x C
MAX_ALONE = 20  # classes of one node; more, if they hold most nodes, are measurements or IDs
NO_PART = -1
PART_WORDS = (
    dict.fromkeys(["train", "training"], 0)
    | dict.fromkeys(["validation", "val", "valid", "validate", "dev"], 1)
    | dict.fromkeys(["test", "testing"], 2)
    | dict.fromkeys(["", "none", "unused", "unlabelled", "unlabeled"], NO_PART)
)
_TRUE, _FALSE = {"true", "t", "yes", "y", "1"}, {"false", "f", "no", "n", "0", ""}


def encode_labels(
    column: Column, unlabelled: Sequence[Marker], where: str
) -> tuple[Array, list[str]]:
    """Each node's class number, and the sorted class names."""
    codes, names = _distinct(column, where)
    markers = {_meaning(str(marker).strip()) for marker in ["", *unlabelled]}
    classes = sorted({name for name in names if _meaning(name) not in markers})
    _check_classes(classes, where)
    numbers = {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers.get(name, UNLABELLED) for name in names], np.int32)[codes]
    sizes = np.bincount(labels[labels != UNLABELLED])
    if (alone := np.count_nonzero(sizes == 1)) > max(MAX_ALONE, sizes.sum() / 2):
        raise UserError(
            f"{where} has {len(classes):,} classes, and {alone:,} of them have one node each. "
            "Name another label column, or group the values into classes."
        )
    return labels, classes


def marker_notes(column: Column, unlabelled: Sequence[Marker]) -> list[str]:
    """A line for each marker that matches no label, as it may be misspelt."""
    present = set(map(_meaning, _distinct(column, "The label")[1])) if unlabelled else set()
    idle = [marker for marker in unlabelled if _meaning(str(marker).strip()) not in present]
    return [f"No label is {marker!r}, so that --unlabelled marks nothing" for marker in idle]


def parts_from_words(column: Column, where: str) -> Array:
    """[1, N] part numbers from a column that says train, validation or test."""
    codes, words = _distinct(column, where)
    if odd := [word for word in words if word.casefold() not in PART_WORDS]:
        raise UserError(
            f"{where} holds {odd[0]!r}. A split column says train, validation, test or nothing. "
            "If it is not one, give its kind under prepare.columns."
        )
    return np.array([PART_WORDS[word.casefold()] for word in words], np.int8)[codes][None]


def mask_from_words(column: Column, where: str) -> Array:
    """[N] booleans from a column that says true or false, 1 or 0, yes or no."""
    codes, words = _distinct(column, where)
    meanings = [_meaning(word).casefold() for word in words]
    if odd := [meaning for meaning in meanings if meaning not in _TRUE | _FALSE]:
        raise UserError(f"{where} holds {odd[0]!r}. A mask says true, false or nothing.")
    return np.array([meaning in _TRUE for meaning in meanings])[codes]


def parts_from_masks(masks: Sequence[Array], nodes: int, where: str) -> Array:
    """[S, N] part numbers from the train, validation and test masks, each [N], [S, N] or [N, S]."""
    rows = [np.atleast_2d(mask if mask.shape[-1:] == (nodes,) else mask.T) for mask in masks]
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


def _distinct(column: Column, where: str) -> tuple[Array, list[str]]:
    """Each cell's position among the distinct values. Null is -1: the blank that ends them."""
    if not has_text(column):
        raise UserError(f"{where} holds {column.type} values. Give each node one value.")
    encoded = as_text(column).dictionary_encode()
    names = [name.strip() for name in encoded.dictionary.to_pylist()]
    return to_positions(encoded.indices), [*names, ""]


def _meaning(name: str) -> str:
    """One spelling for -1 and -1.0, or Fraud and FRAUD. The case of a lone letter counts."""
    digits, point, zeros = name.partition(".")
    if point and digits.lstrip("-").isdecimal() and not zeros.strip("0"):
        return digits
    return name.casefold() if len(name) > 1 else name


def _check_classes(classes: list[str], where: str) -> None:
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise UserError(
            f"{where} has {found}. Label nodes of at least two classes, "
            "and check prepare.label and prepare.unlabelled."
        )
    if len(classes) > MAX_CLASSES:
        raise UserError(
            f"{where} has {len(classes):,} different values, and the limit is {MAX_CLASSES:,} "
            "classes. Name another label column, or group the values into classes."
        )
    spellings: dict[str, str] = {}
    for name in classes:
        if (other := spellings.setdefault(_meaning(name), name)) != name:
            raise UserError(
                f"{where} holds both {other!r} and {name!r}. "
                "Spell one class one way, or give two classes clearly different names."
            )
