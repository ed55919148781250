"""IDs are text, kept exactly. This turns them into node numbers."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import Column, as_text, has_text, is_text, to_positions, whole

ABSENT = -1
_NUMBER = r"^-?\d+(\.\d+)?([eE][+-]?\d+)?$"
_NO_NODE = r"(?i)^\s*(|null|none|nan|n/a|na|\\N|\?|-|-1|unknown)\s*$"
_SLOTS_PER_NODE = 16  # integer IDs at least this dense are looked up in a plain array


def row_numbers(count: int, start: int = 0) -> pa.Array:
    return as_text(pa.array(np.arange(start, start + count)))


def as_ids(column: Column, where: str) -> pa.Array:
    """The column as text, unless it cannot have held the IDs whole."""
    if not has_text(column):
        raise UserError(f"{where} holds {column.type} values, not IDs. Name another column.")
    texts = as_text(column)
    if pa.types.is_floating(column.type):
        floats = column.to_numpy(zero_copy_only=False)
    elif _written_as_floats(texts):
        floats = texts.filter(_is_float(texts)).cast(pa.float64()).to_numpy()
    else:
        return texts
    if len(rounded := floats[abs(floats) >= 2.0 ** (np.finfo(floats.dtype).nmant + 1)]):
        raise UserError(
            f"{where} holds the ID {rounded[0]:g} as a float, which has lost its last digits. "
            "Export the IDs again, as text or as integers."
        )
    return texts


def written_type(texts: pa.Array) -> str:
    return "string" if _integers(texts) is None else "int64"


class IdIndex:
    """Finds node numbers. With `known`, those nodes come first and `ids` follow them."""

    def __init__(self, ids: pa.Array, known: pa.Array | None = None) -> None:
        self.ids, self.known = ids, known

    def find(self, column: Column, where: str | None = None) -> Array:
        """[n] int32 node numbers, or ABSENT. Exact text wins; failing that, 1.2e+01 is 12.

        Given `where` the column is, an ID that a float has rounded is an error.
        """
        column = whole(column)
        if self._integers is not None and (integers := _integers(column)) is not None:
            return self._find_integers(integers)
        texts = as_ids(column, where) if where else as_text(column)
        found = self._find_texts(texts, self.ids)
        if (missed := found == ABSENT).any() and any(map(_written_as_floats, (texts, self.ids))):
            found[missed] = self._find_texts(plain_numbers(texts), plain_numbers(self.ids))[missed]
        return found

    def _find_texts(self, texts: pa.Array, ids: pa.Array) -> Array:
        found = to_positions(pc.index_in(texts, ids, skip_nulls=True))
        if self.known is None:
            return found
        old = IdIndex(self.known).find(texts)
        return np.where(found == ABSENT, old, found + len(self.known))

    def _find_integers(self, integers: pa.Array) -> Array:
        if self._slots is None or integers.null_count:
            return to_positions(pc.index_in(integers, self._integers))
        return self._slots[np.from_dlpack(integers).clip(-1, len(self._slots) - 1)]

    @cached_property
    def _integers(self) -> pa.Array | None:
        return _integers(self.ids) if self.known is None and not self.ids.null_count else None

    @cached_property
    def _slots(self) -> Array | None:
        """The node number at each integer ID. The last slot, for all other IDs, is ABSENT."""
        numbers: Array = np.from_dlpack(self.ids.cast(pa.int64()))
        if not len(numbers) or numbers.min() < 0 or numbers.max() > _SLOTS_PER_NODE * len(numbers):
            return None
        slots = np.full(numbers.max() + 2, ABSENT, np.int32)
        slots[numbers] = np.arange(len(numbers))
        return slots


def plain_numbers(texts: pa.Array) -> pa.Array:
    """In a column of numbers, whole ones that were written as floats, respelt as integers."""
    if not _written_as_floats(texts):
        return texts
    numbers = texts.cast(pa.float64())
    exact = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 2.0**53))
    integers = numbers.cast(pa.int64(), safe=False).cast(texts.type)
    return pc.if_else(pc.and_(_is_float(texts), exact), integers, texts)


def names_no_node(texts: pa.Array) -> pa.Array:
    """Which cells are blank, or say NULL, -1 or the like."""
    return pc.match_substring_regex(texts, _NO_NODE).fill_null(True)


def in_id_order(found: pa.Array) -> pa.Array:
    keys = pa.table({"length": pc.utf8_length(found), "text": found})  # 9 comes before 10
    return found.take(pc.sort_indices(keys, [("length", "ascending"), ("text", "ascending")]))


def id_pattern(name: str) -> str | None:
    """What stands around the number in an ID that has one, such as user-#."""
    return re.sub(r"\d+", "#", name) if re.fullmatch(r"\D*\d+\D*", name) else None


def _written_as_floats(texts: pa.Array) -> bool:
    """Only in a column of nothing but numbers is 12e3 a number, and not a code."""
    parts = texts[:100], texts  # the first cells rule out most columns of words
    numbers = all(not pc.match_substring_regex(part, _NUMBER).false_count for part in parts)
    return numbers and _is_float(texts).true_count > 0


def _is_float(numbers: pa.Array) -> pa.Array:
    return pc.match_substring_regex(numbers, "[.eE]")


def _integers(column: pa.Array) -> pa.Array | None:
    """The column as int64 if that loses nothing, as it would of 007."""
    if is_text(column):
        column = column.cast(pa.string())
        if pc.ascii_is_decimal(column).false_count:
            return None
    elif not pa.types.is_integer(column.type):
        return None
    try:
        integers = column.cast(pa.int64())
    except pa.ArrowInvalid:  # above 2^63
        return None
    return integers if integers.cast(column.type).equals(column) else None
