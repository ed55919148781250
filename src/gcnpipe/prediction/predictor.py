"""A trained model together with the graph it was trained on."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, load_ids, save_ids
from gcnpipe.data.normalize import Inputs, scale_rows
from gcnpipe.data.schema import fold
from gcnpipe.features.encoders import Encoders
from gcnpipe.models.gnn import Ensemble
from gcnpipe.nn.batch import Batch
from gcnpipe.prediction.arrivals import Arrivals
from gcnpipe.prediction.edited import EditedAdjacency
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.scoring import softmax


@dataclass(frozen=True)
class Predictor:
    ensemble: Ensemble
    calibration: Calibration
    inputs: Inputs
    encoders: Encoders
    ids: pa.Array
    types: Types

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From a project's data/ folder, or one that `NodeClassifier.save` wrote."""
        prepared = folder / layout.PREPARED.name
        return cls(
            Ensemble.load(folder / layout.MODEL.name),
            Calibration.load(folder / layout.CALIBRATION.name),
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
        self.calibration.save(folder / layout.CALIBRATION.name)
        self.ensemble.save(folder / layout.MODEL.name)

    def probabilities(self, batch: Batch) -> Array:
        """Calibrated, [targets, classes]."""
        return self.calibration.apply(softmax(self.ensemble.run(batch)).mean(0))

    def classify(self, new: Graph, once: bool = False) -> Array:
        """Probabilities for new nodes: a full pass over the enlarged graph, less what they miss.

        Unless it is to be called just `once`, the first call does some work for the later ones.
        """
        known = self.inputs
        if known.weighted and new.weights is None and len(new.edges):
            raise UserError(
                "The model learnt from weighted edges. Give the new edges' weights too."
            )
        weights = None
        if known.weighted and new.weights is not None:
            weights = new.weights / known.weight_unit
        graph = EditedAdjacency.enlarged(known.adjacency, len(new), new.edges, weights)
        theirs = scale_rows(self.encoders.transform(new), known.scaling)
        return self.probabilities(self._arrivals.batch(graph, theirs, remember=not once))

    def warnings(self, new: Graph) -> list[str]:
        """A line for what the new nodes bring that the model cannot use."""
        used = set(map(fold, [*self.encoders.columns, new.params.id or ""]))
        names = [] if new.columns is None else new.columns.column_names
        unused = [name for name in names if fold(name) not in used]
        if new.weights is not None and not self.inputs.weighted:
            unused.append("the edges' weights")
        line = f"Columns left out, as the model did not learn from them: {some(unused)}"
        return [line] if unused else []

    @cached_property
    def _arrivals(self) -> Arrivals:
        return Arrivals(self.inputs, self.ensemble)
