"""What turns the nodes' vectors into outputs for something larger than a node."""

from torch import Tensor, nn

from gcnpipe.nn.kernels.dropout import DropoutMasks, relu_dropout
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.layers.base import glorot, zeros
from gcnpipe.nn.layers.norm import Norm
from gcnpipe.nn.params import ModelParams


class PoolingHead(nn.Module):
    """outputs = MLP(Σ ReLU(h) over a graph's nodes). A sum does not depend on their order."""

    def __init__(self, hidden: int, outputs: int, params: ModelParams) -> None:
        super().__init__()
        self.dropout, self.norm = params.dropout, Norm("batch", hidden)  # sums grow with the size
        self.first, self.first_bias = glorot(hidden, hidden), zeros(hidden)
        self.last, self.last_bias = glorot(hidden, outputs), zeros(outputs)

    def forward(self, h: Tensor, pool: Sparse, masks: DropoutMasks | None) -> tuple[Tensor, Tensor]:
        """The outputs and the embeddings of the graphs, from `h` [nodes, hidden]."""
        pooled = self.norm(pool @ h.relu(), masks is not None)  # [graphs, hidden]
        hidden = relu_dropout(pooled @ self.first + self.first_bias, self.dropout, masks)
        return hidden @ self.last + self.last_bias, hidden
