"""The context's label-free columns as a GNN's features.

A network finds a threshold in a number only slowly. So besides its standardised value, each of the
node's own columns gets one ramp for each stretch between its quantiles (Gorishniy et al., 2022).
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.context import Context

BINS = 12
MOST_BINNED = 48  # columns
CLIP = 5  # standard deviations
SAMPLE = 50_000  # nodes


@dataclass(frozen=True)
class Binning:
    """feature = scale · (clip(column, low, high) - centre)"""

    column: Array  # [features] which column each is made from; the same shape for the rest
    low: Array
    high: Array
    centre: Array
    scale: Array

    @classmethod
    def fit(cls, context: Context) -> Self:
        sample = context.columns[:: 1 + len(context.columns) // SAMPLE, : context.label_free]
        spreads = np.maximum(sample.std(0), 1e-6)
        features = [
            (column, mean - CLIP * spread, mean + CLIP * spread, 1 / spread)
            for column, (mean, spread) in enumerate(zip(sample.mean(0), spreads, strict=True))
        ]
        for column in range(min(context.own + 1, MOST_BINNED, context.label_free)):  # and degree
            cuts = np.unique(np.quantile(sample[:, column], np.linspace(0, 1, BINS + 1)))
            features += [(column, low, high, 1 / (high - low)) for low, high in pairwise(cuts)]
        columns, low, high, scale = np.array(features, np.float32).T.copy()
        columns = columns.astype(np.int32)
        return cls(columns, low, high, sample[:, columns].clip(low, high).mean(0), scale)

    def apply(self, columns: Array) -> Array:
        return self.scale * (columns.take(self.column, 1).clip(self.low, self.high) - self.centre)
