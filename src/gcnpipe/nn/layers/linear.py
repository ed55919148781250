"""The layer of an MLP, which reads no edges."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.params import ModelParams


class Linear(Layer):
    """H' = H W + b"""

    hops = 0

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.bias = zeros(outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return matmul(h, self.weight).add_(self.bias)  # [nodes, outputs]
