"""A trained model with its graph, which can be brought up to date and scored again."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from gcnpipe.context.neighbourhoods import Neighbourhoods
from gcnpipe.context.surroundings import Surroundings
from gcnpipe.core import layout
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.linked import NodeSets, sets_of
from gcnpipe.data.normalize import Inputs, scale_rows
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.data.predictions import Predictions
from gcnpipe.data.update import Update
from gcnpipe.models.blend import Blend
from gcnpipe.models.version_1 import edges_of
from gcnpipe.nn.batch import CPU
from gcnpipe.nn.blocks import blocks_around
from gcnpipe.prediction.edited_adjacency import EditedAdjacency


@dataclass(frozen=True)
class Scorer:
    """It answers as a full pass over the graph would, from only the part that the nodes can see."""

    model: Blend
    inputs: Inputs
    edges: EdgeList
    sets: Array  # [N] each node's set
    surroundings: Surroundings | None  # if the model has members that read the context
    known: Examples  # every label, which is the evidence for an unlabelled node
    labelled: Array  # the nodes that had a label when the model was judged
    judged_with: Examples  # the evidence for those: the labels that they were judged with

    @classmethod
    def as_trained(
        cls,
        model: Blend,
        inputs: Inputs,
        edges: EdgeList,
        sets: NodeSets | None,
        surroundings: Surroundings | None,
        train: Examples,
        known: Examples,
    ) -> Self:
        """`sets` and `known` may go on to later nodes, which are left out."""
        size = inputs.adjacency.size
        of_nodes = sets_of(sets, size)
        known, surroundings = known[known.nodes < size], surroundings if model.members else None
        return cls(model, inputs, edges, of_nodes, surroundings, known, known.nodes, train)

    @classmethod
    def load(cls, folder: Path, known: Examples) -> Self:
        """From a project's data/ folder, or one like it."""
        prepared, model = folder / layout.PREPARED.name, Blend.load(folder)
        inputs, sets = Inputs.load(folder / layout.NORMALIZED.name), NodeSets.load(prepared)
        edges = EdgeList.load(prepared) if (prepared / "edges.npz").exists() else edges_of(inputs)
        surroundings = (
            Surroundings.load(folder / layout.CONTEXT.name, edges) if model.members else None
        )
        train = Examples.load(folder / layout.SPLIT.name, "train")
        return cls.as_trained(model, inputs, edges, sets, surroundings, train, known)

    @property
    def size(self) -> int:
        return len(self.sets)

    def after(self, update: Update) -> Self:
        """With the same weights and encoders. Â and the features are neither changed nor copied."""
        inputs, edges = self.inputs, self.edges.without(update.removed).followed_by(update.edges)
        sets = np.concatenate([self.sets, update.sets])
        old, _ = self.edges.within_graphs(len(sets))
        new, _ = update.edges.within_graphs(len(sets))
        now, owners = edges.within_graphs(len(sets))
        ends = np.union1d(new.pairs, self.edges.pairs[update.removed])
        adjacency = EditedAdjacency.enlarged(
            inputs.adjacency, len(sets), old, now, ends, inputs.weight_unit
        )
        scaled = scale_rows(update.features, inputs.scaling)
        features: Any = Overlaid(inputs.features, update.nodes, scaled)
        surroundings = self.surroundings and self.surroundings.changed(
            edges, update.nodes, update.features, sets[update.nodes]
        )
        inputs = replace(inputs, adjacency=adjacency, features=features, owners=owners)
        return replace(self, inputs=inputs, edges=edges, sets=sets, surroundings=surroundings)

    def learning(self, labels: Examples) -> Self:
        """With newly known labels as evidence for every other node."""
        return replace(
            self, known=self.known.revised(labels), judged_with=self.judged_with.revised(labels)
        )

    def predict(self, nodes: Array) -> Predictions:
        return self.model.predict(self.inputs_for(np.unique(nodes)), nodes)

    def inputs_for(self, nodes: Array) -> Inputs:
        """With the rows of context that these nodes' predictions read. They are ascending."""
        if self.surroundings is None:
            return self.inputs
        blocks = blocks_around(self.inputs.adjacency, nodes, self.model.context_hops, CPU)
        read, context = blocks[0].sources if blocks else nodes, self.surroundings.context
        return self.inputs_with(Overlaid(context.columns, read, self.context_rows(read)))

    def inputs_with(self, columns: Any) -> Inputs:
        """With these rows in place of the context's."""
        assert self.surroundings is not None
        return replace(self.inputs, context=replace(self.surroundings.context, columns=columns))

    def context_rows(self, nodes: Array) -> Array:
        """[n, K] of these ascending nodes, on this graph."""
        assert self.surroundings is not None
        rows = np.empty((len(nodes), len(self.surroundings.context.names)), np.float32)
        were_labelled = np.isin(nodes, self.labelled)
        for some in filter(np.any, (were_labelled, ~were_labelled)):
            rows[some] = self.neighbourhoods_of(nodes[some][0]).columns(nodes[some])
        return rows

    def neighbourhoods_of(self, node: int) -> Neighbourhoods:
        """With the labels that are the evidence for this node's prediction."""
        assert self.surroundings is not None
        evidence = self.judged_with if node in self.labelled else self.known
        return self.surroundings.knowing(evidence, self.model.gnn.target)

    def neighbours(self, nodes: Array) -> Array:
        """Of these ascending nodes, in either direction, and the nodes themselves."""
        return (
            blocks_around(self.inputs.adjacency, nodes, 1, CPU)[0].sources if len(nodes) else nodes
        )

    def degrees(self, nodes: Array) -> Array:
        """The summed weight of each node's edges."""
        return (self.inputs.adjacency.degrees[:, nodes] - 1).sum(0)
