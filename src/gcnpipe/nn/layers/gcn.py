"""Kipf and Welling (2017), Semi-Supervised Classification with Graph Convolutional Networks."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, left_first_is_cheaper, matmul
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.params import ModelParams


class GCN(Layer):
    """H' = Â H W + b

    Â = D^-½ (A + I) D^-½ [targets, sources] is the normalised adjacency (data/adjacency.py),
    H [sources, inputs] the layer's input and W [inputs, outputs] its weights.
    The three ways below give the same product.
    """

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.bias = zeros(outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        block, weight = hop.block, self.weight
        if block.precomputed is not None:  # H is the constant features X, so Â X is known
            output = matmul(block.precomputed, weight)
        elif isinstance(h, Tensor) and left_first_is_cheaper(block.adjacency, weight):
            output = matmul(block.adjacency @ h, weight)  # (Â H) W
        else:
            output = block.adjacency @ matmul(h, weight)  # Â (H W)
        return output.add_(self.bias)  # [targets, outputs]
