"""Defferrard, Bresson and Vandergheynst (2016), Convolutional Neural Networks on Graphs with Fast
Localized Spectral Filtering.
"""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, matmul
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.params import ModelParams


class Cheb(Layer):
    """H' = Σₖ Tₖ(L) H Wₖ + b, with Tₖ the Chebyshev polynomials up to `model.order`."""

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.hops = params.order
        self.weight = glorot(params.order + 1, inputs, outputs)
        self.bias = zeros(outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        # Clenshaw's recurrence, Bₖ = H Wₖ + 2 L Bₖ₊₁ - Bₖ₊₂, takes one hop per term.
        terms = [matmul(h, weight) for weight in self.weight]  # [sources, outputs] each
        total = terms.pop()
        for block in hop.blocks:
            terms = [block.target_rows(term) for term in terms]
            if len(terms) > 1:
                terms[-2] = terms[-2] - block.target_rows(total)
            total = terms.pop().add(block.laplacian @ total, alpha=2 if terms else 1)
        return total.add_(self.bias)  # [targets, outputs]
