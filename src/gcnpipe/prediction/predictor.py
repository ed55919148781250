"""A trained model together with the graph it was trained on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa

from gcnpipe.context.neighbourhoods import Neighbourhoods
from gcnpipe.context.surroundings import Surroundings
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, load_known
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, load_ids, save_ids
from gcnpipe.data.normalize import Inputs, scale_rows
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.data.predictions import Predictions
from gcnpipe.data.schema import fold
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.encoders import Encoders
from gcnpipe.models.blend import Blend
from gcnpipe.nn.batch import CPU
from gcnpipe.nn.blocks import blocks_around
from gcnpipe.prediction.edited import EditedAdjacency, is_fresh
from gcnpipe.tasks.target import Answers, Target
from gcnpipe.tasks.task import load_target, save_target


@dataclass(frozen=True)
class Predictor:
    model: Blend
    target: Target  # calibrated
    inputs: Inputs
    encoders: Encoders
    ids: pa.Array
    types: Types
    edge_encoders: EdgeEncoders
    surroundings: Surroundings | None  # if the model has members that read the context
    train: Examples
    known: Examples  # every labelled node

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From a project's data/ folder, or one that an estimator's `save` wrote."""
        prepared, model = folder / layout.PREPARED.name, Blend.load(folder)
        return cls(
            model,
            load_target(folder / layout.CALIBRATION.name, model.gnn.target),
            Inputs.load(folder / layout.NORMALIZED.name),
            Encoders.load(prepared),
            load_ids(prepared),
            Types.load(prepared),
            EdgeEncoders.load(prepared),
            Surroundings.load(folder / layout.CONTEXT.name, prepared) if model.members else None,
            Examples.load(folder / layout.SPLIT.name, "train"),
            load_known(prepared, folder / layout.SPLIT.name),
        )

    def save(self, folder: Path) -> None:
        save_ids(folder / layout.PREPARED.name, self.ids)
        self.types.save(folder / layout.PREPARED.name)
        self.encoders.save(folder / layout.PREPARED.name)
        self.inputs.save(folder / layout.NORMALIZED.name)
        save_target(folder / layout.CALIBRATION.name, self.target)
        self.model.save(folder)
        self.known.save(folder / layout.PREPARED.name, "labels")
        self.edge_encoders.save(folder / layout.PREPARED.name)
        if self.surroundings:
            self.surroundings.edges.save(folder / layout.PREPARED.name)
            self.surroundings.save(folder / layout.CONTEXT.name)

    def inputs_for(self, nodes: Array, around: Neighbourhoods | None, graph: Inputs) -> Inputs:
        """The `graph`, with the rows of context that these nodes' predictions read."""
        if around is None or self.surroundings is None:
            return graph
        blocks = blocks_around(graph.adjacency, nodes, self.model.context_hops, CPU)
        read, context = blocks[0].sources if blocks else nodes, self.surroundings.context
        columns: Any = Overlaid(context.columns, read, around.columns(read))
        return replace(graph, context=replace(context, columns=columns))

    def with_every_label(self, predictions: Predictions) -> Predictions:
        """The trained graph's predictions, with all known labels as evidence for the other nodes.

        A labelled node keeps the prediction that it was scored on.
        """
        nodes = np.delete(np.arange(len(self.ids)), self.known.nodes)
        if self.surroundings is None or not len(nodes):
            return predictions
        before = replace(self.inputs, context=self.surroundings.context)
        now = before.with_columns(self.surroundings.knowing(self.known, self.target).columns(nodes))
        outputs = predictions.outputs.copy()
        outputs[0, nodes] -= self.model.of_members(before, nodes, by_row=True)
        outputs[0, nodes] += self.model.of_members(now, np.arange(len(nodes)), by_row=True)
        return Predictions(outputs, predictions.embeddings)

    def neighbourhoods_of(self, node: int) -> Neighbourhoods | None:
        """With the labels that were the evidence for this node's prediction."""
        evidence = self.train if node in self.known.nodes else self.known
        return self.surroundings.knowing(evidence, self.target) if self.surroundings else None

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
        encoded, around = self.encoders.transform(new), None
        if self.surroundings:
            edges = self.edge_encoders.transform(new, Columns(new, of_edges=True))
            edges = edges.take(is_fresh(known.adjacency, new.edges))
            around = self.surroundings.enlarged(encoded, edges, self.known, self.target)
        features: Any = Overlaid(known.features, nodes, scale_rows(encoded, known.scaling))
        inputs = self.inputs_for(nodes, around, replace(known, adjacency=graph, features=features))
        return self.target.answer(self.model.predict(inputs, nodes))

    def warnings(self, new: Graph) -> list[str]:
        """A line for what the new nodes bring that the model cannot use."""
        used = set(map(fold, [*self.encoders.columns, new.params.id or ""]))
        names = [] if new.columns is None else new.columns.column_names
        unused = [name for name in names if fold(name) not in used]
        if new.weights is not None and not self.inputs.weighted:
            unused.append("the edges' weights")
        line = f"Columns left out, as the model did not learn from them: {some(unused)}"
        lines = [line] if unused else []
        brought = Columns(new, of_edges=True)
        lacking = [name for name in self.edge_encoders.used if not brought.get(name)]
        if self.surroundings and lacking and len(new.edges):
            lines.append(
                f"Edge columns taken as blank, as the new edges lack them: {some(lacking)}"
            )
        return lines
