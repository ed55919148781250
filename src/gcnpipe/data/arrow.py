"""Arrow columns as text, and as positions."""

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array

type Column = pa.Array | pa.ChunkedArray


def whole(column: Column) -> pa.Array:
    return column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column


def to_positions(column: Column) -> Array:
    """Arrow's positions as a new int32 array, with -1 for null."""
    return whole(column).cast(pa.int32()).fill_null(-1).to_numpy(False, writable=True)


def is_text(column: Column) -> bool:
    return column.type in (pa.string(), pa.large_string(), pa.string_view())


def has_text(column: Column) -> bool:
    """False of lists, records and raw bytes."""
    try:
        as_text(column[:100])
    except pa.ArrowException:
        return False
    return True


def as_text(column: Column) -> pa.Array:
    """Each cell as Python would print it, but 12.0 as 12 and NaN as null."""
    cells = whole(column)
    if pa.types.is_dictionary(cells.type):
        return as_text(cells.dictionary_decode())
    if pa.types.is_boolean(cells.type):
        return pa.array(["False", "True"]).take(cells.cast(pa.int8()))
    if pa.types.is_decimal(cells.type):
        return _decimals_as_text(cells)
    if pa.types.is_floating(cells.type):
        numbers = cells.to_numpy(zero_copy_only=False).astype(np.float64)
        missing = np.isnan(numbers)
        if (missing | (numbers == numbers.round()) & (abs(numbers) < 2**63)).all():
            cells = pa.array(np.nan_to_num(numbers).astype(np.int64), mask=missing)
        else:
            cells = pa.array(numbers, mask=missing).cast(cells.type)
    return cells.cast(pa.string())


def _decimals_as_text(cells: pa.Array) -> pa.Array:
    """Every digit, with no exponent and no zeros after the last: 0E-10 is 0, and 1.50 is 1.5."""
    try:
        return cells.cast(pa.decimal256(76, 0)).cast(pa.string())
    except pa.ArrowInvalid:  # some have a fraction
        numbers = cells.to_pylist()
        return pa.array([None if n is None else f"{n:f}".rstrip("0").rstrip(".") for n in numbers])


def own_type(column: Column) -> str:
    """The type in which Python gets these values back: integers, floats, booleans or text."""
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    kept = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind)
    return str(kind) if kept else "string"
