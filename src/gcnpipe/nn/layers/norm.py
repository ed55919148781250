"""Batch and layer normalisation."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcnpipe.nn.layers.base import zeros


class Norm(nn.Module):
    """Standardise each feature over the nodes (batch), or each node over its features (layer)."""

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.kind = kind
        if kind != "none":
            self.gain, self.bias = nn.Parameter(torch.ones(width)), zeros(width)
        if kind == "batch":
            self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, h: Tensor, training: bool) -> Tensor:
        if self.kind == "batch":
            learn = training and len(h) > 1
            return functional.batch_norm(h, self.mean, self.variance, self.gain, self.bias, learn)
        if self.kind == "layer":
            return functional.layer_norm(h, h.shape[1:], self.gain, self.bias)
        return h
