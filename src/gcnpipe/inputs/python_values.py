"""What the Python API is given: keywords as params, and lists or arrays as Arrow."""

from contextlib import suppress
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from gcnpipe.data.params import PrepareParams


def parse_options(options: dict[str, Any]) -> PrepareParams:
    """The Python API's keywords as params. A lone value may stand for a list of one."""
    lists = {key: options[key] for key in ("unlabelled", "classes", "keep") if key in options}
    lists = {key: [given] if np.isscalar(given) else list(given) for key, given in lists.items()}
    return PrepareParams.parse(options | lists)


def to_arrow(values: Any) -> pa.Array:
    """An array, list or Series as Arrow, with None and NaN as null."""
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu":
        return pa.array(values.astype(values.dtype.newbyteorder("="), copy=False))
    with suppress(pa.ArrowException, OverflowError):  # mixed types, or integers above 2^64
        array = pa.array(values, from_pandas=True)
        kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
        if not isinstance(kind, pa.ExtensionType):  # such as pandas's periods and intervals
            return array
    return pa.array(pd.Series(values, dtype=object).map(str, na_action="ignore"), pa.string())


def values_among_words(values: Any) -> pa.Array | None:
    """The 0 and 1 of [0, 1, "unknown"], in their own type: `to_arrow` makes text of them all."""
    if not isinstance(values, list | tuple) and getattr(values, "dtype", None) != np.dtype(object):
        return None
    others = [v for v in values if isinstance(v, Real | np.bool_)]
    return to_arrow(others).drop_null().unique() if others else None
