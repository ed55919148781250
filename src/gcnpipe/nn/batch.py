"""What a model runs on. Training, sampling and prediction differ only in how they build it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.blocks import Block
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.kernels.sparse import Sparse

if TYPE_CHECKING:
    from gcnpipe.nn.layers import Layer

CPU = torch.device("cpu")


class Hop(NamedTuple):
    """What a layer may read besides its input."""

    blocks: list[Block]  # as many as the layer has `hops`, the outermost first
    first: Tensor | None  # H₀ at the targets, for layers that return to it
    noise: DropoutMasks | None

    @property
    def block(self) -> Block:
        return self.blocks[0]

    def own(self, h: Tensor) -> Tensor:
        for block in self.blocks:
            h = block.own(h)
        return h


class Runnable(Protocol):
    @property
    def features(self) -> Features: ...

    def own(self, span: slice, h: Tensor) -> Tensor:
        """The rows of `h` that are still wanted after the hops in `span`."""

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        first: Tensor | None,
        noise: DropoutMasks | None,
    ) -> Tensor:
        """Run a layer over the hops in `span`."""


@dataclass(frozen=True)
class Batch:
    """Only the rows that some nodes' outputs depend on. The result for those nodes is exact."""

    sources: Array  # the nodes whose features are read
    features: Features
    blocks: list[Block]

    @classmethod
    def around(cls, inputs: Inputs, nodes: Array, hops: int, device: torch.device = CPU) -> Batch:
        blocks = blocks_around(inputs.adjacency, nodes, hops, device)
        sources = blocks[0].sources if blocks else nodes
        return cls(sources, rows_of(inputs.features, sources, device), blocks)

    def own(self, span: slice, h: Tensor) -> Tensor:
        return Hop(self.blocks[span], None, None).own(h)

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        first: Tensor | None,
        noise: DropoutMasks | None,
    ) -> Tensor:
        return layer.forward(h, Hop(self.blocks[span], first, noise))


class LayerwiseInference:
    """The whole graph, one layer at a time and a slice of rows at a time: exact, and bounded."""

    def __init__(self, inputs: Inputs, width: int, device: torch.device) -> None:
        self.inputs, self.device = inputs, device
        self.nodes = np.arange(inputs.adjacency.size)
        self.features = rows_of(inputs.features, self.nodes, device)
        per_row = inputs.adjacency.matrix.nnz // len(self.nodes)
        self.slices = list(chunks(len(self.nodes), per_row * width // 16))

    def own(self, span: slice, h: Tensor) -> Tensor:
        return h

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        first: Tensor | None,
        noise: DropoutMasks | None,
    ) -> Tensor:
        if not layer.hops:
            return layer.forward(h, Hop([], first, noise))
        out = torch.empty(len(self.nodes), layer.outputs, device=self.device)
        for rows in self.slices:
            blocks = blocks_around(self.inputs.adjacency, self.nodes[rows], layer.hops, self.device)
            sources = blocks[0].sources
            if isinstance(h, Sparse):
                part = rows_of(self.inputs.features, sources, self.device)
            else:
                part = h.index_select(0, torch.from_numpy(sources).to(self.device))
            out[rows] = layer.forward(
                part, Hop(blocks, first if first is None else first[rows], noise)
            )
        return out


def blocks_around(
    graph: Adjacency, nodes: Array, hops: int, device: torch.device, most: float = 1.0
) -> list[Block]:
    """Walk outward from `nodes`. The outermost block comes first, as the model meets it first."""
    blocks: list[Block] = []
    for _ in range(hops):
        closed = blocks and len(blocks[0].sources) == len(blocks[0].targets)
        blocks.insert(0, blocks[0] if closed else Block.around(graph, nodes, device, most))
        nodes = blocks[0].sources
    return blocks


def rows_of(features: Matrix, nodes: Array, device: torch.device) -> Features:
    if len(nodes) < features.shape[0]:
        features = features.take(nodes, 0) if isinstance(features, np.ndarray) else features[nodes]
    return features_on(features, device)


def features_on(rows: Matrix, device: torch.device) -> Features:
    if isinstance(rows, np.ndarray):
        return torch.from_numpy(np.ascontiguousarray(rows)).to(device)
    return Sparse.from_scipy(rows, device)
