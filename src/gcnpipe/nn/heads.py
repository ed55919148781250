"""What turns the nodes' vectors into outputs for something larger than a node."""

from typing import Any

from torch import Tensor, nn

from gcnpipe.nn.kernels.dropout import DropoutMasks, relu_dropout
from gcnpipe.nn.layers.base import glorot, zeros
from gcnpipe.nn.layers.norm import Norm
from gcnpipe.nn.params import ModelParams


class PoolingHead(nn.Module):
    """outputs = MLP(Σ ReLU(h) over a graph's nodes). A sum does not depend on their order."""

    def __init__(self, hidden: int, outputs: int, params: ModelParams, directed: bool) -> None:
        super().__init__()
        self.dropout, self.norm = params.dropout, Norm("batch", hidden)  # sums grow with the size
        self.first, self.first_bias = glorot(hidden, hidden), zeros(hidden)
        self.last, self.last_bias = glorot(hidden, outputs), zeros(outputs)

    def forward(self, h: Tensor, pool: Any, masks: DropoutMasks | None) -> tuple[Tensor, Tensor]:
        """The outputs and the embeddings of the graphs, from `h` [nodes, hidden].

        `pool` [graphs, nodes] holds a one where a node belongs to a graph.
        """
        pooled = self.norm(pool @ h.relu(), masks is not None)  # [graphs, hidden]
        hidden = relu_dropout(pooled @ self.first + self.first_bias, self.dropout, masks)
        return hidden @ self.last + self.last_bias, hidden


class PairHead(nn.Module):
    """output = h_u · h_v + b, as in Kipf and Welling (2016). With a direction, h_u W · h_v + b."""

    def __init__(self, hidden: int, outputs: int, params: ModelParams, directed: bool) -> None:
        super().__init__()
        self.weight, self.bias = glorot(hidden, hidden) if directed else None, zeros(outputs)

    def forward(self, h: Tensor, pairs: Any, masks: DropoutMasks | None) -> tuple[Tensor, Tensor]:
        """For `pairs` [n, 2] of rows of `h`. A pair has no embedding."""
        starts, ends = h.index_select(0, pairs[:, 0]), h.index_select(0, pairs[:, 1])
        starts = starts if self.weight is None else starts @ self.weight
        return (starts * ends).sum(1, keepdim=True) + self.bias, starts[:, :0]


HEADS: dict[str, type[nn.Module]] = {"graph": PoolingHead, "pair": PairHead}
