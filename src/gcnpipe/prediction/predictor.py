"""A trained model together with the graph it was trained on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core import layout
from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.core.scoring import softmax
from gcnpipe.evaluation.calibration import Calibration
from gcnpipe.graph.graph import Graph
from gcnpipe.graph.idmap import load_ids, save_ids
from gcnpipe.models.batch import CPU, Batch, blocks_around, features_on
from gcnpipe.models.ensemble import Ensemble
from gcnpipe.prediction.revised import Revised
from gcnpipe.preprocessing.encoders import Encoders
from gcnpipe.preprocessing.normalize import Inputs, scale_rows


@dataclass(frozen=True)
class Predictor:
    ensemble: Ensemble
    calibration: Calibration
    inputs: Inputs
    encoders: Encoders
    ids: pa.Array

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
        )

    def save(self, folder: Path) -> None:
        save_ids(folder / layout.PREPARED.name, self.ids)
        self.encoders.save(folder / layout.PREPARED.name)
        self.inputs.save(folder / layout.NORMALIZED.name)
        self.calibration.save(folder / layout.CALIBRATION.name)
        self.ensemble.save(folder / layout.MODEL.name)

    def probabilities(self, batch: Batch) -> Array:
        """Calibrated, [targets, classes]."""
        return self.calibration.apply(softmax(self.ensemble.run(batch)).mean(0))

    def classify(self, new: Graph) -> Array:
        """Probabilities for new nodes: a full pass over the enlarged graph, less what they miss."""
        known = self.inputs
        size = known.adjacency.size
        if known.weighted and new.weights is None and len(new.edges):
            raise UserError(
                "The model learnt from weighted edges. Give the new edges' weights too."
            )
        weights = new.weights if known.weighted else None
        graph = Revised.enlarged(known.adjacency, len(new), new.edges, weights)
        nodes = np.arange(size, graph.size)
        blocks = blocks_around(graph, nodes, self.ensemble.hops, CPU)
        sources = blocks[0].sources if blocks else nodes
        theirs = scale_rows(self.encoders.transform(new), known.scaling)
        if isinstance(theirs, np.ndarray):
            features = known.features.take(sources, 0, mode="clip")
            features[-len(new) :] = theirs
        else:
            features = sp.vstack([known.features[sources[: -len(new)]], theirs])
        return self.probabilities(Batch(sources, features_on(features, CPU), blocks))
