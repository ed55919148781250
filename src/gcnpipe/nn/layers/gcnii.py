"""Chen et al. (2020), Simple and Deep Graph Convolutional Networks."""

import math

import torch
from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import matmul
from gcnpipe.nn.layers.base import Layer, glorot
from gcnpipe.nn.params import ModelParams


class GCNII(Layer):
    """H' = ((1 - α) Â H + α H₀) ((1 - β) I + β W), with β = log(λ / depth + 1).

    α is `model.teleport`, λ is `model.identity`, and H₀ is what the input layer gave.
    """

    reads_initial = True

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.alpha, self.beta = params.teleport, math.log(params.identity / depth + 1)

    def forward(self, h: Tensor, hop: Hop) -> Tensor:
        assert hop.initial is not None
        mixed = (hop.block.adjacency @ h).lerp_(hop.initial, self.alpha)  # [targets, hidden]
        identity = torch.eye(self.outputs, device=h.device)
        return matmul(mixed, identity.lerp(self.weight, self.beta))
