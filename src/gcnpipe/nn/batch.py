"""What a network runs on. Training, sampling and prediction differ only in how they build it."""

from dataclasses import dataclass, replace
from typing import Protocol, Self

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.overlaid import Overlaid
from gcnpipe.nn.blocks import Block, Hop, blocks_around
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.layers.base import Layer

CPU = torch.device("cpu")


class Runnable(Protocol):
    @property
    def features(self) -> Features: ...

    @property
    def readout(self) -> Features | None: ...

    def target_rows(self, span: slice, h: Tensor) -> Tensor:
        """The rows of `h` that are still wanted after the hops in `span`."""

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        initial: Tensor | None,
        masks: DropoutMasks | None,
    ) -> Tensor:
        """Run a layer over the hops in `span`."""


@dataclass(frozen=True)
class Batch:
    """Only the rows that some nodes' outputs depend on. The result for those nodes is exact."""

    sources: Array  # the nodes whose features are read
    features: Features  # [sources, features]
    blocks: list[Block]  # one for each hop, the outermost first
    readout: Features | None = None  # for the head: each graph's nodes, or each pair's

    @classmethod
    def around(cls, inputs: Inputs, nodes: Array, hops: int, device: torch.device = CPU) -> Self:
        """`nodes` are distinct and ascending. They may stand for whole graphs, or for pairs."""
        readout: Features | None = None
        if inputs.owners is not None:  # no edge leaves a graph, so every hop is one block diagonal
            nodes, sums = inputs.members(nodes)
            readout = Sparse.from_scipy(sums, device)
        elif inputs.pairs is not None:
            nodes, places = np.unique(inputs.pairs[nodes], return_inverse=True)
            readout = torch.from_numpy(places).to(device)
        blocks = blocks_around(inputs.adjacency, nodes, hops, device)
        sources = blocks[0].sources if blocks else nodes
        return cls(sources, rows_of(inputs.features, sources, device), blocks, readout)

    def with_precomputed(self) -> Self:
        """With Â X computed once, for a GCN whose passes all start from these dense features."""
        assert isinstance(self.features, Tensor)
        first, *rest = self.blocks
        products = [block.adjacency @ self.features for block in first.directions]
        return replace(self, blocks=[first.with_precomputed(products), *rest])

    def target_rows(self, span: slice, h: Tensor) -> Tensor:
        return Hop(self.blocks[span]).target_rows(h)

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        initial: Tensor | None,
        masks: DropoutMasks | None,
    ) -> Tensor:
        return layer(h, Hop(self.blocks[span], initial, masks))


def rows_of(features: Matrix | Overlaid, nodes: Array, device: torch.device) -> Features:
    if isinstance(features, Overlaid) or len(nodes) < features.shape[0]:
        features = features.take(nodes, 0) if isinstance(features, np.ndarray) else features[nodes]
    return features_on(features, device)


def features_on(rows: Matrix, device: torch.device) -> Features:
    if isinstance(rows, np.ndarray):
        return torch.from_numpy(np.ascontiguousarray(rows)).to(device)
    return Sparse.from_scipy(rows, device)
