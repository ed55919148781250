"""Hamilton, Ying and Leskovec (2017), Inductive Representation Learning on Large Graphs."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.layers.base import Layer, glorot, matmul_at_targets, zeros
from gcnpipe.nn.params import ModelParams


class SAGE(Layer):
    """H' = D^-1 A H W + H W_root + b: the neighbours' mean and the node itself, weighted apart."""

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.bias = zeros(outputs)
        self.root_weight = glorot(inputs, outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        neighbours = hop.block.mean @ matmul(h, self.weight)  # [targets, outputs]
        return neighbours.add_(matmul_at_targets(h, self.root_weight, hop)).add_(self.bias)
