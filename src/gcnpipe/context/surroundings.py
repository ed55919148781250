"""A graph's context, with all that it takes to compute more rows of it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.context.encoder import ContextEncoder
from gcnpipe.context.neighbourhoods import Neighbourhoods
from gcnpipe.context.params import ContextParams
from gcnpipe.data.arrays import Array
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.tasks.target import Target


@dataclass(frozen=True)
class Surroundings:
    encoder: ContextEncoder
    edges: EdgeList
    context: Context  # in which only the training labels count

    @classmethod
    def fit(
        cls,
        edges: EdgeList,
        features: Matrix,
        names: list[str],
        target: Target,
        train: Examples,
        params: ContextParams,
    ) -> Self:
        encoder = ContextEncoder.fit(edges, features, target, params)
        own = encoder.projection.apply(features)
        around = Neighbourhoods(encoder, edges, own, target, train)
        context = encoder.describe(around.columns(np.arange(len(own))), names, edges, target)
        return cls(encoder, edges, replace(context, lone=around.lone()))

    def knowing(self, known: Examples, target: Target) -> Neighbourhoods:
        """The graph with these labels as evidence."""
        return Neighbourhoods(self.encoder, self.edges, self._own, target, known)

    def enlarged(
        self, features: Matrix, edges: EdgeList, known: Examples, target: Target
    ) -> Neighbourhoods:
        """The same, with new nodes that have these features and bring these edges."""
        own = np.concatenate([self._own, self.encoder.projection.apply(features)])
        return Neighbourhoods(self.encoder, self.edges.followed_by(edges), own, target, known)

    def save(self, folder: Path) -> None:
        """All but the edges, which are `prepare`'s."""
        self.encoder.save(folder)
        self.context.save(folder)

    @classmethod
    def load(cls, folder: Path, prepared: Path) -> Self | None:
        if (context := Context.load(folder)) is None:
            return None
        return cls(ContextEncoder.load(folder), EdgeList.load(prepared), context)

    @property
    def _own(self) -> Array:
        return self.context.columns[:, : self.context.own]
