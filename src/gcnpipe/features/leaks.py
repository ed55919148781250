"""Catch a column that gives the label away. A model would read it and learn nothing."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from gcnpipe.data.examples import Examples
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.numbers import to_numbers
from gcnpipe.features.columns.words import respell
from gcnpipe.tasks.target import Cells, Leak, Target

SAMPLE = 50_000  # labelled nodes to look at


def find_leaks(
    columns: Columns, kinds: Mapping[str, str], target: Target, examples: Examples
) -> dict[str, Leak]:
    """The columns among `kinds` that give away the targets of these examples."""
    sample, found = examples.sample(SAMPLE, np.random.default_rng(0)), {}
    for name, kind in kinds.items():
        if kind not in ("ignore", "list") and len(sample):
            cells = _cells(columns.all[name].take(sample.nodes), kind)
            if leak := target.leak(cells, sample.targets):
                found[name] = leak
    return found


def _cells(column: Column, kind: str) -> Cells:
    numeric = kind == "number" and not pa.types.is_nested(column.cells.type)
    cells = column.cells if numeric else respell(column.text)
    return Cells(
        codes=cells.dictionary_encode(null_encoding="encode").indices.to_numpy(),
        blank=cells.is_null(nan_is_null=True).to_numpy(zero_copy_only=False),
        numbers=to_numbers(column) if numeric else None,
    )
