"""Free text, as a pretrained model's sentence embeddings."""

from typing import Self

import numpy as np

from gcnpipe.data.matrices import Matrix
from gcnpipe.features.columns.column import Column, Encoder
from gcnpipe.features.text.embed import embed


class Embedding(Encoder, frozen=True):
    """A vector of unit length for each cell, as TF-IDF gives. A blank one gets zeros."""

    model: str  # pinned
    width: int

    @classmethod
    def fit(cls, model: str) -> Self:
        return cls(model, embed(["a"], model).shape[1])

    def transform(self, column: Column) -> Matrix:
        cells = column.text.dictionary_encode()
        vectors = np.zeros((len(cells.dictionary) + 1, self.width), np.float32)
        if texts := cells.dictionary.to_pylist():
            vectors[:-1] = embed(texts, self.model)
        return vectors[cells.indices.fill_null(-1).to_numpy()]

    def names(self, column: str) -> list[str]:
        return [f"{column}: embedding {place}" for place in range(self.width)]
