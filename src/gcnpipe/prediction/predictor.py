"""A trained model together with the graph it was trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, load_ids, save_ids
from gcnpipe.data.normalize import Inputs, scale_rows
from gcnpipe.data.schema import fold
from gcnpipe.features.encoders import Encoders
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.batch import CPU, Batch, features_on
from gcnpipe.nn.blocks import blocks_around
from gcnpipe.prediction.edited import EditedAdjacency
from gcnpipe.tasks.target import Answers, Target
from gcnpipe.tasks.task import load_target, save_target


@dataclass(frozen=True)
class Predictor:
    model: GNNModel
    target: Target  # calibrated
    inputs: Inputs
    encoders: Encoders
    ids: pa.Array
    types: Types

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From a project's data/ folder, or one that an estimator's `save` wrote."""
        prepared, model = folder / layout.PREPARED.name, GNNModel.load(folder / layout.MODEL.name)
        return cls(
            model,
            load_target(folder / layout.CALIBRATION.name, model.target),
            Inputs.load(folder / layout.NORMALIZED.name),
            Encoders.load(prepared),
            load_ids(prepared),
            Types.load(prepared),
        )

    def save(self, folder: Path) -> None:
        save_ids(folder / layout.PREPARED.name, self.ids)
        self.types.save(folder / layout.PREPARED.name)
        self.encoders.save(folder / layout.PREPARED.name)
        self.inputs.save(folder / layout.NORMALIZED.name)
        save_target(folder / layout.CALIBRATION.name, self.target)
        self.model.save(folder / layout.MODEL.name)

    def answer(self, batch: Batch) -> Answers:
        return self.target.answer(self.model.predict_batch(batch))

    def answer_new(self, new: Graph) -> Answers:
        """As a full pass over the enlarged graph would, from only the part that they can see."""
        known = self.inputs
        if known.weighted and new.weights is None and len(new.edges):
            raise UserError(
                "The model learnt from weighted edges. Give the new edges' weights too."
            )
        weights = None
        if known.weighted and new.weights is not None:
            weights = new.weights / known.weight_unit
        graph = EditedAdjacency.enlarged(known.adjacency, len(new), new.edges, weights)
        nodes = np.arange(known.adjacency.size, graph.size)
        blocks = blocks_around(graph, nodes, self.model.hops, CPU)
        sources = blocks[0].sources if blocks else nodes  # ascending, so the new nodes come last
        theirs = scale_rows(self.encoders.transform(new), known.scaling)
        rows = [known.features[sources[: -len(new)]], theirs]
        features = sp.vstack(rows, "csr") if sp.issparse(theirs) else np.concatenate(rows)
        return self.answer(Batch(sources, features_on(features, CPU), blocks))

    def warnings(self, new: Graph) -> list[str]:
        """A line for what the new nodes bring that the model cannot use."""
        used = set(map(fold, [*self.encoders.columns, new.params.id or ""]))
        names = [] if new.columns is None else new.columns.column_names
        unused = [name for name in names if fold(name) not in used]
        if new.weights is not None and not self.inputs.weighted:
            unused.append("the edges' weights")
        line = f"Columns left out, as the model did not learn from them: {some(unused)}"
        return [line] if unused else []
