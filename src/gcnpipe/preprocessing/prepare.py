"""Encode a graph's features, and save everything that later stages need of it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gcnpipe.core.arrays import save_arrays
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_json
from gcnpipe.core.matrices import Matrix, save_matrix
from gcnpipe.graph.columns import PrepareParams
from gcnpipe.graph.graph import UNLABELLED, Graph
from gcnpipe.graph.idmap import save_ids
from gcnpipe.preprocessing.columns.column import Columns
from gcnpipe.preprocessing.columns.kinds import column_kinds
from gcnpipe.preprocessing.encoders import Encoders
from gcnpipe.preprocessing.leaks import restating_columns


@dataclass(frozen=True)
class Prepared:
    graph: Graph
    features: Matrix  # [N, F]
    encoders: Encoders

    def save(self, folder: Path) -> None:
        """Of these files only labels.npz says which node has which label."""
        graph = self.graph
        save_ids(folder, graph.ids)
        weights = {} if graph.weights is None else {"weights": graph.weights}
        parts = {} if graph.parts is None else {"parts": graph.parts}
        save_arrays(folder / "edges.npz", edges=graph.edges, **weights)
        save_arrays(folder / "labels.npz", labels=graph.labels, **parts)
        save_matrix(folder / "features.npz", self.features)
        write_json(folder / "classes.json", graph.classes)
        write_json(folder / "feature_names.json", self.encoders.names)
        self.encoders.save(folder)


def prepare(graph: Graph, params: PrepareParams) -> Prepared:
    columns = Columns(graph)
    kinds = column_kinds(columns, params.columns)
    nodes = np.flatnonzero(graph.labels != UNLABELLED)
    if leaks := restating_columns(columns, nodes, graph.labels[nodes], kinds, params.columns):
        remedy = ", ".join(f"{name!r}: ignore" for name in leaks)
        raise UserError(
            f"Column {leaks[0]!r} merely restates the label, so a model would learn nothing from "
            f"the rest. Leave it out, or add {{{remedy}}} to prepare.columns."
        )
    encoders, features = Encoders.fit(graph, columns, kinds)
    return Prepared(graph, features, encoders)
