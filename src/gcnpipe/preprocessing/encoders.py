"""Turn a graph's features into one matrix, and new nodes' features into more rows of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.matrices import Matrix
from gcnpipe.graph.graph import Graph
from gcnpipe.preprocessing.blocks import join, mostly_zeros


@dataclass(frozen=True)
class Encoders:
    names: list[str]
    sparse: bool

    @classmethod
    def fit(cls, graph: Graph, kinds: dict[str, str]) -> tuple[Self, Matrix]:
        names = [f"feature {i}" for i in range(graph.features.shape[1])]
        encoders = cls(names, mostly_zeros(graph.features))
        return encoders, encoders.transform(graph)

    def transform(self, new: Graph) -> Matrix:
        return join([new.features], sparse=self.sparse)

    def save(self, folder: Path) -> None:
        write_json(folder / "encoders.json", vars(self))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "encoders.json"))
