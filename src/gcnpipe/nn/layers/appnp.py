"""Gasteiger, Bojchevski and Günnemann (2019), Predict then Propagate; and its simplest case."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.layers.linear import Linear
from gcnpipe.nn.params import ModelParams


class APPNP(Linear):
    """Z₀ = H W + b, then `model.hops` steps of personalised PageRank: Z ← (1 - α) Â Z + α Z₀."""

    propagates = True

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.hops, self.teleport = params.hops, params.teleport

    def forward(self, h: Features, hop: Hop) -> Tensor:
        z = start = super().forward(h, hop)  # [sources, outputs]
        for block in hop.blocks:
            start = block.target_rows(start)
            z = block.propagate(z).lerp_(start, self.teleport)
        return z  # [targets, outputs]


class SGC(APPNP):
    """H' = Âᵏ (H W + b)  (Wu et al., 2019, Simplifying Graph Convolutional Networks)"""

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params.replace(teleport=0), depth)
