"""A graph's context, with all that it takes to compute more rows of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.context.encoder import ContextEncoder
from gcnpipe.context.neighbourhoods import Neighbourhoods
from gcnpipe.context.params import ContextParams
from gcnpipe.context.relation_matrices import RelationMatrices
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.linked import NodeSets, sets_of
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.tasks.target import Target


@dataclass(frozen=True)
class Surroundings:
    encoder: ContextEncoder
    edges: EdgeList
    own: Array | Overlaid  # [N, K] every node's projected features
    context: Context  # of the subjects that training saw; only the training labels count in it

    @classmethod
    def fit(
        cls,
        edges: EdgeList,
        features: Matrix,
        names: list[str],
        target: Target,
        train: Examples,
        params: ContextParams,
        sets: NodeSets | None = None,
    ) -> Self:
        encoder = ContextEncoder.fit(edges, features, sets, target, params, train.nodes)
        of_nodes = sets_of(sets, features.shape[0])
        own = encoder.project(features, of_nodes)
        around = Neighbourhoods(
            encoder, RelationMatrices(edges, len(own), encoder.weight_unit), own, target, train
        )
        columns = around.columns(np.flatnonzero(of_nodes == 0))
        context = encoder.describe(columns, names, edges, target)
        return cls(encoder, edges, own, replace(context, lone=around.lone()))

    def knowing(self, known: Examples, target: Target) -> Neighbourhoods:
        """The graph with these labels as evidence."""
        return Neighbourhoods(self.encoder, self._links, self.own, target, known)

    @cached_property
    def _links(self) -> RelationMatrices:
        return RelationMatrices(self.edges, self.own.shape[0], self.encoder.weight_unit)

    def changed(self, edges: EdgeList, nodes: Array, features: Matrix, sets: Array) -> Self:
        """With these edges in place of its own, and new features for some nodes of these sets."""
        own = Overlaid(self.own, nodes, self.encoder.project(features, sets))
        return type(self)(self.encoder, edges, own, self.context)

    def save(self, folder: Path) -> None:
        """All but the edges, which are `prepare`'s."""
        self.encoder.save(folder)
        self.context.save(folder)
        if self.encoder.schema:  # with one table, the context starts with these columns
            save_arrays(folder / "own.npz", own=self.own[:])

    @classmethod
    def load(cls, folder: Path, edges: EdgeList) -> Self | None:
        if (context := Context.load(folder)) is None:
            return None
        encoder, own = ContextEncoder.load(folder), context.columns[:, : context.own]
        if encoder.schema:
            own = load_arrays(folder / "own.npz")["own"]
        return cls(encoder, edges, own, context)
