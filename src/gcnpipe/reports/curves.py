"""The training curves, as the train stage wrote them."""

import csv
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from gcnpipe.data.arrays import Array


def read_curves(path: Path) -> Mapping[str, Array]:
    """The train stage's table of epochs, by column."""
    with path.open(encoding="utf-8") as file:
        return {
            name: np.array(cells, float) for name, *cells in zip(*csv.reader(file), strict=True)
        }


def scored_by(history: Mapping[str, Array]) -> str:
    """The metric that the curves hold besides the loss."""
    return list(history)[-1].removeprefix("validation_")
