"""What the layers have in common."""

import math

import torch
from torch import Tensor, nn

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.params import ModelParams


class Layer(nn.Module):
    """`forward(h, hop)` maps H [sources, inputs] to H' [targets, outputs], before the activation.

    The targets are the nodes whose outputs are wanted, and the sources are they and their
    neighbours. In the first layer H may be sparse, which `matmul` allows for.
    """

    hops = 1  # how many edges away it reads
    propagates = False  # it reads the graph only through `Block.propagate`, with no weights between
    reads_initial = False  # it needs `hop.initial`, and so a linear input layer before it
    floats_per_edge = 0  # that it keeps for the backward pass, for the memory plan

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        """`depth` counts the hidden layers from one, and is zero for the input and output layer."""
        super().__init__()
        self.inputs, self.outputs, self.params, self.depth = inputs, outputs, params, depth


def glorot(*shape: int) -> nn.Parameter:
    """Weights [..., inputs, outputs], drawn as in Glorot and Bengio (2010)."""
    bound = math.sqrt(6 / (shape[-2] + shape[-1]))
    weights = torch.empty(shape)
    # An outline has no values, and drawing them would import sympy, which takes half a second.
    return nn.Parameter(weights if weights.is_meta else weights.uniform_(-bound, bound))


def zeros(width: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(width))


def matmul_at_targets(h: Features, weight: Tensor, hop: Hop) -> Tensor:
    """H W [targets, outputs], from each target's own row of H."""
    if isinstance(h, Sparse):
        return hop.target_rows(h @ weight)
    return matmul(hop.target_rows(h), weight)
