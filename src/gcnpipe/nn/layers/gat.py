"""Veličković et al. (2018), Graph Attention Networks."""

import torch
from torch import Tensor
from torch.nn.functional import leaky_relu

from gcnpipe.core.errors import UserError
from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features, flat, matmul
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.layers.base import Layer, glorot, zeros
from gcnpipe.nn.params import ModelParams

SLOPE = 0.2  # of the LeakyReLU


class GAT(Layer):
    """H'ᵢ = Σⱼ αᵢⱼ Zⱼ + b for each head, side by side, with Z = H W.

    αᵢⱼ ∝ (A + I)ᵢⱼ exp(LeakyReLU(a · Zᵢ + a' · Zⱼ)). The output layer has one head.
    """

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().__init__(inputs, outputs, params, depth)
        self.heads = params.heads if depth else 1
        if outputs % self.heads:
            raise UserError(
                f"model.hidden ({outputs}) is shared out between model.heads ({self.heads}). "
                "Make it a multiple of that."
            )
        self.floats_per_edge = 8 * self.heads
        self.weight = glorot(inputs, outputs)
        self.bias = zeros(outputs)
        self.attention = glorot(self.heads, outputs // self.heads, 2)  # a and a'

    def forward(self, h: Features, hop: Hop) -> Tensor:
        edges = hop.block.looped.pattern
        z = matmul(h, self.weight).unflatten(1, (self.heads, -1))  # [sources, heads, width]
        z = z.transpose(0, 1).contiguous()  # [heads, sources, width]
        attention = self._unnormalised_attention(z, hop)  # [edges, heads]
        totals = edges.by_row.transpose() @ attention  # [targets, heads]
        if hop.masks:
            attention = hop.masks.drop(attention, self.params.dropout)
        sums = Sparse(edges.tiled(self.heads), flat(attention.T)) @ z.flatten(0, 1)
        sums = sums.unflatten(0, (self.heads, -1)).transpose(0, 1)  # [targets, heads, width]
        return (sums / totals[:, :, None]).flatten(1) + self.bias

    def _unnormalised_attention(self, z: Tensor, hop: Hop) -> Tensor:
        looped, edges = hop.block.looped, hop.block.looped.pattern
        both = self.attention.mT @ z.mT  # [heads, 2, sources]
        as_target, as_source = both.permute(1, 2, 0).contiguous()  # [sources, heads] each
        as_target = hop.target_rows(as_target)
        scores = (edges.by_row @ as_target).add_(edges.by_column @ as_source)  # [edges, heads]
        scores = leaky_relu(scores, SLOPE, inplace=True)
        # Softmax ignores a shift. Less the self loop's score, a row's total is never zero; and the
        # cap, at e^50 times the self loop's attention, keeps exp from overflowing.
        with torch.no_grad():
            shift = edges.by_row @ -leaky_relu(as_target + hop.target_rows(as_source), SLOPE)
            shift.add_(looped.values.log()[:, None])
        return shift.add_(scores).clamp_(max=50).exp_()
