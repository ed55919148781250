"""Numbers of any scale and sign, and booleans."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp
lazy from scipy.special import ndtri

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix, mostly_zeros
from gcnpipe.features.columns.column import Column, Columns, Encoder, filled
from gcnpipe.inputs.numerals import is_number, parse_numbers, to_floats

QUANTILES = 100
TRUE, FALSE = r"(?i)^(true|t|yes|y)$", r"(?i)^(false|f|no|n)$"
BOOLEAN = f"{TRUE}|{FALSE}"


class Number(Encoder, frozen=True):
    """A value's rank as a normal score, so that neither its unit nor a heavy tail matters.

    The median scores zero, which keeps a sparse column sparse. Zeros and ones stay as they are.
    """

    knots: list[float]
    scores: list[float]  # at the knots; straight between them, and level beyond
    gaps: bool  # were any values missing? Then a second feature says which

    @classmethod
    def fit(cls, column: Column) -> Self:
        return cls.learn(to_numbers(column))

    @classmethod
    def learn(cls, values: Array) -> Self:
        known = np.sort(values[~np.isnan(values)]).astype(np.float64)
        gaps = len(known) < len(values)
        if ((known == 0) | (known == 1)).all():
            return cls([0.0, 1.0], [0.0, 1.0], gaps)
        known = np.nan_to_num(known, posinf=1e300, neginf=-1e300)  # their difference is finite
        median = known[len(known) // 2]
        if known[0] == known[-1]:
            return cls([float(median)], [0.0], gaps)

        # Leaving out the median spends the knots on the few values of a mostly zero column.
        others = known[known != median]
        levels = np.linspace(0, 1, min(QUANTILES, len(others)))
        knots = np.union1d(np.quantile(others, levels), median)
        ranks = (known.searchsorted(knots, "left") + known.searchsorted(knots, "right")) / 2
        scores = ndtri(ranks / len(known))
        return cls(knots.tolist(), (scores - scores[knots == median]).tolist(), gaps)

    def transform(self, column: Column) -> Matrix:
        return self.apply(to_numbers(column))

    def apply(self, values: Array) -> Matrix:
        missing = np.isnan(values)
        scores = np.where(missing, 0, np.interp(values, self.knots, self.scores))
        block = np.stack([scores, missing] if self.gaps else [scores], 1, dtype=np.float32)
        return sp.coo_array(block) if mostly_zeros(block) else block

    def names(self, column: str) -> list[str]:
        return [column, f"{column} is missing"] if self.gaps else [column]


def is_numeric(kind: pa.DataType) -> bool:
    types = pa.types
    tests = types.is_integer, types.is_floating, types.is_decimal, types.is_boolean, types.is_null
    return any(test(kind) for test in (*tests, types.is_duration))


def to_numbers(column: Column) -> Array:
    """The cells as float64, NaN where missing."""
    cells = column.cells
    if pa.types.is_duration(cells.type):
        return cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s")
    if is_numeric(cells.type):
        return cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)
    text = column.values
    for pattern, digit in [(TRUE, "1"), (FALSE, "0")]:
        text = pc.replace_substring_regex(text, pattern, digit)
    column.refuse_cell(filled(text) & ~is_number(text), "which is no number.")
    return to_floats(text, ".", f"Column {column.name!r}")


def refuse_doubtful_points(columns: Columns, encoders: Mapping[str, Encoder]) -> None:
    """For a model of a file with decimal commas, the text 2.500 may mean 2500, also in Python."""
    names = [name for name, encoder in encoders.items() if isinstance(encoder, Number)]
    found = filter(None, map(columns.get, names))
    texts = {each.name: each.text for each in found if not is_numeric(each.cells.type)}
    parse_numbers(texts, ",", lambda name: f"Column {name!r}")
