"""Kipf and Welling (2017), Semi-Supervised Classification with Graph Convolutional Networks."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.params import ModelParams


class GCN(Layer):
    """H' = Â H W + b

    Â [targets, sources] is the normalised adjacency, H [sources, inputs] and W [inputs, outputs].
    """

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.bias = zeros(outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        block = hop.block
        if block.precomputed is None:
            output = block.adjacency @ matmul(h, self.weight)  # Â (H W)
        else:  # H is the constant features X, and the loader has computed Â X once
            output = matmul(block.precomputed, self.weight)  # (Â X) W
        return output.add_(self.bias)  # [targets, outputs]
