"""Xu, Hu, Leskovec and Jegelka (2019), How Powerful are Graph Neural Networks?"""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.layers.linear import Linear
from gcnpipe.nn.params import ModelParams


class GIN(Layer):
    """H' = ReLU((A + I) H W + b) W₂ + b₂: an MLP of the neighbourhood's sum, with ε = 0."""

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, params.hidden)
        self.bias = zeros(params.hidden)
        self.second = Linear(params.hidden, outputs, params, depth)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        summed = hop.block.looped @ matmul(h, self.weight)  # [targets, hidden]
        return self.second(summed.add_(self.bias).relu_(), hop)
