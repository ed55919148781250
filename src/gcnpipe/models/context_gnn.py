"""A small GCN that reads the context in place of the features.

That gives it the edges' direction, types and columns, and each node's place in the graph. It gets
no label column, since a node's own label would come back to it from its neighbours' rows. A fresh
share of the labels at each step (Shi et al., 2021) helps a GNN alone, but adds nothing to a blend.
"""

from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.binning import Binning
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.batch import CPU, Batch, features_on
from gcnpipe.nn.blocks import blocks_around
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.params import TrainParams

MODEL = ModelParams(hidden=64, skip=0.5, input_dropout=0, node_dropout=0)
TRAINING = {"weight_decay": 5e-4, "consistency": 0, "patience": 40, "runs": 2}


class ContextGNN:
    hops = MODEL.layers

    def __init__(self, like: TrainParams) -> None:
        self.gnn = GNNModel(MODEL, like.renewed(TRAINING))

    def fit(self, problem: Problem) -> Self:
        inputs = problem.inputs
        assert inputs.context is not None
        if inputs.pairs is not None or len(inputs.context.columns) < inputs.adjacency.size:
            raise UserError(
                "gnn_on_context is for one table of nodes. Take it out of blend.members."
            )
        self.binning = Binning.fit(inputs.context)
        features = self.binning.apply(inputs.context.columns)
        self.gnn.fit(replace(problem, inputs=replace(inputs, features=features)))
        return self

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        assert inputs.context is not None
        distinct, places = np.unique(nodes, return_inverse=True)
        blocks = blocks_around(inputs.adjacency, distinct, self.hops, CPU)
        sources = blocks[0].sources
        features = features_on(self.binning.apply(inputs.context.columns[sources]), CPU)
        found, target = self.gnn.predict_batch(Batch(sources, features, blocks)), self.gnn.target
        return Predictions.of_one_run(target.deactivate(found.mean(target.activate, places)))

    def importance(self) -> Array:
        """The squared weights that the first layer gives each column."""
        features = len(self.binning.column)
        weights = [w for run in self.gnn.runs for w in run.layers[0].parameters() if w.ndim == 2]
        squares = sum(w.detach().square().reshape(features, -1).sum(1) for w in weights)
        return np.bincount(self.binning.column, np.asarray(squares))

    def save(self, stem: Path) -> None:
        self.gnn.save(stem.with_suffix(".safetensors"))
        save_arrays(stem.with_suffix(".npz"), **vars(self.binning))

    def load(self, stem: Path) -> Self:
        self.gnn = GNNModel.load(stem.with_suffix(".safetensors"))
        self.binning = Binning(**load_arrays(stem.with_suffix(".npz")))
        return self
