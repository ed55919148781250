"""Encode a graph's features, and save everything that later stages need of it."""

from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gcnpipe.core.arrays import save_arrays
from gcnpipe.core.files import atomic, write_json
from gcnpipe.core.matrices import Matrix, save_matrix
from gcnpipe.graph.columns import PrepareParams
from gcnpipe.graph.graph import Graph
from gcnpipe.preprocessing.encoders import Encoders


@dataclass(frozen=True)
class Prepared:
    graph: Graph
    features: Matrix  # [N, F]
    encoders: Encoders

    def save(self, folder: Path) -> None:
        """Of these files only labels.npz says which node has which label."""
        graph = self.graph
        with atomic(folder / "ids.parquet") as partial:
            pq.write_table(pa.Table.from_arrays([graph.ids], ["id"]), partial)
        weights = {} if graph.weights is None else {"weights": graph.weights}
        parts = {} if graph.parts is None else {"parts": graph.parts}
        save_arrays(folder / "edges.npz", edges=graph.edges, **weights)
        save_arrays(folder / "labels.npz", labels=graph.labels, **parts)
        save_matrix(folder / "features.npz", self.features)
        write_json(folder / "classes.json", graph.classes)
        write_json(folder / "feature_names.json", self.encoders.names)
        self.encoders.save(folder)


def prepare(graph: Graph, params: PrepareParams) -> Prepared:
    encoders, features = Encoders.fit(graph, params.columns)
    return Prepared(graph, features, encoders)
