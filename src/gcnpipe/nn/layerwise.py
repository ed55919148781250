"""Exact outputs for a graph that is too large for one pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import chunks
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.batch import rows_of
from gcnpipe.nn.blocks import Block, Hop, blocks_around
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.layers.base import Layer


class LayerwiseInference:
    """Stands in for a batch of every node: one layer at a time, and a slice of rows at a time."""

    readout = None

    def __init__(self, inputs: Inputs, width: int, device: torch.device) -> None:
        self.inputs, self.device = inputs, device
        self.nodes = np.arange(inputs.adjacency.size)
        self.features = rows_of(inputs.features, self.nodes, device)
        per_row = inputs.adjacency.matrix.nnz // len(self.nodes)
        self.slices = list(chunks(len(self.nodes), per_row * width // 16))

    def target_rows(self, span: slice, h: Tensor) -> Tensor:
        return h

    def apply(
        self,
        layer: Layer,
        span: slice,
        h: Features,
        initial: Tensor | None,
        masks: DropoutMasks | None,
    ) -> Tensor:
        if layer.propagates or not layer.hops:  # many hops from a slice would reach every node
            step: Any = _SlicedPropagation(self)
            return layer(h, Hop([step] * layer.hops, initial, masks))
        out = torch.empty(len(self.nodes), layer.outputs, device=self.device)
        for rows in self.slices:
            blocks = blocks_around(self.inputs.adjacency, self.nodes[rows], layer.hops, self.device)
            sources = blocks[0].sources
            if isinstance(h, Sparse):
                part = rows_of(self.inputs.features, sources, self.device)
            else:
                part = h.index_select(0, torch.from_numpy(sources).to(self.device))
            out[rows] = layer(part, Hop(blocks, None if initial is None else initial[rows], masks))
        return out


class _SlicedPropagation:
    """The block of the whole graph, as far as a layer that `propagates` needs it."""

    def __init__(self, whole: LayerwiseInference) -> None:
        self.whole = whole

    def target_rows(self, h: Tensor) -> Tensor:
        return h

    def propagate(self, h: Tensor) -> Tensor:
        whole, out = self.whole, torch.empty_like(h)
        for rows in whole.slices:
            block = Block.around(whole.inputs.adjacency, whole.nodes[rows], h.device, 0)
            out[rows] = block.propagate(h)
        return out
