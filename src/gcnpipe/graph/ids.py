"""IDs are text, kept exactly. This turns them into node numbers."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import Column, as_text, from_numpy, is_text, to_positions, whole

ABSENT = -1
_NUMBER = r"^-?\d+(\.\d+)?([eE][+-]?\d+)?$"
_SLOTS_PER_NODE = 16  # integer IDs at least this dense are looked up in a plain array


def row_numbers(count: int, start: int = 0) -> pa.Array:
    return as_text(from_numpy(np.arange(start, start + count)))


def as_ids(column: Column, where: str) -> pa.Array:
    """The column as text, unless its type cannot have held the IDs whole."""
    if pa.types.is_nested(column.type):
        raise UserError(f"{where} holds lists or records, not IDs. Name another column.")
    if pa.types.is_floating(column.type):
        _require_exact(column.to_numpy(zero_copy_only=False), where)
    return as_text(column)


class IdIndex:
    """Finds node numbers. With `known`, those nodes come first and `ids` follow them."""

    def __init__(self, ids: pa.Array, known: pa.Array | None = None) -> None:
        self.ids, self.known = ids, known

    def find(self, column: Column, where: str | None = None) -> Array:
        """[n] int32 node numbers, or ABSENT. Exact text wins; failing that, 1.2e+01 is 12.

        Given `where`, the column is known to hold IDs, and one that a float has rounded is an error.
        """
        column = whole(column)
        if self._integers is not None and (integers := _integers(column)) is not None:
            return self._find_integers(integers)
        texts = as_ids(column, where) if where else as_text(column)
        found = self._find_texts(texts, self.ids)
        if len(missed := np.flatnonzero(found == ABSENT)):
            rest = texts.take(from_numpy(missed))
            if _all_numbers(texts):
                if where:
                    floats = rest.filter(pc.match_substring_regex(rest, "[.eE]"))
                    _require_exact(np.array(floats.to_pylist(), np.float64), where)
                found[missed] = self._find_texts(plain(rest), plain(self.ids))
        return found

    def _find_texts(self, texts: pa.Array, ids: pa.Array) -> Array:
        found = to_positions(pc.index_in(texts, ids, skip_nulls=True))
        if self.known is None:
            return found
        old = known_numbers(texts, self.known)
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
        numbers = np.from_dlpack(self._integers)
        if not len(numbers) or numbers.min() < 0 or numbers.max() > _SLOTS_PER_NODE * len(numbers):
            return None
        slots = np.full(numbers.max() + 2, ABSENT, np.int32)
        slots[numbers] = np.arange(len(numbers))
        return slots


_last_known: list[tuple[pa.Array, dict[str, int]]] = []


def known_numbers(texts: pa.Array, known: pa.Array) -> Array:
    """Numbers in a trained graph. Its lookup table is kept, as a model is asked many times."""
    kept = next((numbers for ids, numbers in _last_known if ids is known), None)
    if kept is None:
        kept = dict(zip(plain(known).to_pylist(), range(len(known)), strict=True))
        kept.update(zip(known.to_pylist(), range(len(known)), strict=True))
        _last_known[:] = [(known, kept)]
    return np.array([kept.get(text, ABSENT) for text in texts.to_pylist()], np.int32)


def plain(texts: pa.Array) -> pa.Array:
    """In a column of numbers, whole ones that were written as floats, respelt as integers."""
    floats = pc.match_substring_regex(texts, "[.eE]")
    if not pc.any(floats).as_py() or not _all_numbers(texts):
        return texts
    numbers = texts.cast(pa.float64())
    exact = pc.and_(pc.equal(numbers, pc.floor(numbers)), pc.less(pc.abs(numbers), 2.0**53))
    integers = numbers.cast(pa.int64(), safe=False).cast(texts.type)
    return pc.if_else(pc.and_(floats, exact), integers, texts)


def _all_numbers(texts: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(texts, _NUMBER)).as_py())


def _integers(column: pa.Array) -> pa.Array | None:
    """The column as int64 if that loses nothing, as it would of 007."""
    text = is_text(column)
    if not (
        pc.all(pc.ascii_is_decimal(column.cast(pa.string()))).as_py()
        if text
        else pa.types.is_integer(column.type)
    ):
        return None
    try:
        integers = column.cast(pa.int64())
    except pa.ArrowInvalid:  # above 2^63
        return None
    return None if text and not integers.cast(column.type).equals(column) else integers


def _require_exact(numbers: Array, where: str) -> None:
    rounded = numbers[abs(numbers) >= 2.0 ** (np.finfo(numbers.dtype).nmant + 1)]
    if len(rounded):
        raise UserError(
            f"{where} holds the ID {rounded[0]:g} as a float, which has lost its last digits. "
            "Export the IDs again, as text or as integers."
        )
