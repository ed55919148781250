"""The layers. Each maps H [sources, inputs] to H' [targets, outputs], before the activation."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from gcnpipe.nn.batch import Hop
from gcnpipe.nn.kernels.products import Features, chain, flat, times
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.params import ModelParams


def glorot(*shape: int) -> nn.Parameter:
    bound = math.sqrt(6 / (shape[-2] + shape[-1]))
    return nn.Parameter(torch.empty(shape).uniform_(-bound, bound))


def own_times(h: Features, weight: Tensor, hop: Hop) -> Tensor:
    """H W, at the targets."""
    return hop.own(h @ weight) if isinstance(h, Sparse) else times(hop.own(h), weight)


class Layer(nn.Module):
    hops = 1  # how many edges away it reads

    # A module finds its parameters only after Python's own search has failed, which is slow.
    weight: Any = property(lambda self: self.__getattr__("weight"))
    bias: Any = property(lambda self: self.__getattr__("bias"))

    def __init__(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        """`depth` counts the hidden layers from one, and is zero for the others."""
        super().__init__()
        self.outputs = outputs
        self.setup(inputs, outputs, params, depth)

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        self.weight = glorot(inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(outputs))


class Linear(Layer):
    """H' = H W + b"""

    hops = 0

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return times(h, self.weight).add_(self.bias)


class GCN(Layer):
    """H' = Â H W + b  (Kipf and Welling, 2017)"""

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return hop.block.convolve(h, self.weight).add_(self.bias)


class SAGE(Layer):
    """H' = D^-1 A H W + H W_own + b  (Hamilton et al., 2017)"""

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().setup(inputs, outputs, params, depth)
        self.own = glorot(inputs, outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        neighbours = chain(hop.block.mean, h, self.weight)
        return neighbours.add_(own_times(h, self.own, hop)).add_(self.bias)


class GIN(Layer):
    """H' = ReLU((A + I) H W + b) W₂ + b₂  (Xu et al., 2019, with ε = 0)"""

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().setup(inputs, params.hidden, params, depth)
        self.second = Linear(params.hidden, outputs, params, depth)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return self.second(chain(hop.block.looped, h, self.weight).add_(self.bias).relu_(), hop)


class Cheb(Layer):
    """H' = Σₖ Tₖ(L) H Wₖ + b, with Tₖ the Chebyshev polynomials  (Defferrard et al., 2016)"""

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        self.hops = params.order
        self.weight = glorot(params.order + 1, inputs, outputs)
        self.bias = nn.Parameter(torch.zeros(outputs))

    def forward(self, h: Features, hop: Hop) -> Tensor:
        # Clenshaw's recurrence, Bₖ = H Wₖ + 2 L Bₖ₊₁ - Bₖ₊₂, takes one hop per term.
        terms = [times(h, weight) for weight in self.weight]
        total = terms.pop()
        for block in hop.blocks:
            terms = [block.own(term) for term in terms]
            if len(terms) > 1:
                terms[-2] = terms[-2] - block.own(total)
            total = terms.pop().add(block.laplacian @ total, alpha=2 if terms else 1)
        return total.add_(self.bias)


class GAT(Layer):
    """H'ᵢ = ‖ Σⱼ αᵢⱼ Zⱼ + b over the heads, with Z = H W  (Veličković et al., 2018)

    αᵢⱼ ∝ (A + I)ᵢⱼ exp(LeakyReLU(a · Zᵢ + a' · Zⱼ)). A layer that outputs classes has one head.
    """

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().setup(inputs, outputs, params, depth)
        self.heads = params.heads if depth else 1
        self.attention = glorot(self.heads, outputs // self.heads, 2)
        self.dropout = params.dropout

    def forward(self, h: Features, hop: Hop) -> Tensor:
        links, at = hop.block.looped, hop.block.looped.pattern
        z = times(h, self.weight).unflatten(1, (self.heads, -1)).transpose(0, 1).contiguous()
        both = self.attention.mT @ z.mT  # (Z [a, a'])ᵀ, as long rows multiply faster
        mine, theirs = both.permute(1, 2, 0).contiguous()  # [sources, heads] each
        mine = hop.own(mine)
        scores = leaky_relu((at.by_row @ mine).add_(at.by_column @ theirs), 0.2, inplace=True)
        # Softmax ignores a shift. Less the self loop's score, a row's total is never zero; and the
        # cap, at e^50 times the self loop's attention, keeps exp from overflowing.
        with torch.no_grad():
            shift = at.by_row @ -leaky_relu(mine + hop.own(theirs), 0.2)
            shift.add_(links.values.log()[:, None])
        powers = shift.add_(scores).clamp_(max=50).exp_()  # [edges, heads]
        totals = at.by_row.transpose() @ powers  # [targets, heads]
        kept = hop.noise.drop(powers, self.dropout) if hop.noise else powers
        mixed = Sparse(at.tiled(self.heads), flat(kept.T)) @ z.flatten(0, 1)
        mixed = mixed.unflatten(0, (self.heads, -1)).transpose(0, 1) / totals[:, :, None]
        return mixed.flatten(1) + self.bias


class Propagate(Layer):
    """H' = (1 - α) Â H + α H₀: a step of personalised PageRank  (Gasteiger et al., 2019)"""

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        self.teleport = 0 if params.kind == "sgc" else params.teleport

    def forward(self, h: Tensor, hop: Hop) -> Tensor:
        assert hop.first is not None
        return (hop.block.adjacency @ h).lerp_(hop.first, self.teleport)


class GCNII(Propagate):
    """H' = ((1 - α) Â H + α H₀) ((1 - β) I + β W), β = log(λ / depth + 1)  (Chen et al., 2020)"""

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        super().setup(inputs, outputs, params, depth)
        self.weight = glorot(inputs, outputs)
        self.beta = math.log(params.identity / depth + 1)

    def forward(self, h: Tensor, hop: Hop) -> Tensor:
        identity = torch.eye(self.outputs, device=h.device)
        return times(super().forward(h, hop), identity.lerp(self.weight, self.beta))


class WithSkip(Layer):
    """H' = layer(H) + s H W: a path for what a node says of itself, which averaging would blur."""

    def __init__(self, layer: Layer, inputs: int, share: float) -> None:
        nn.Module.__init__(self)
        self.layer, self.share, self.weight = layer, share, glorot(inputs, layer.outputs)
        self.hops, self.outputs = layer.hops, layer.outputs

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return self.layer(h, hop).add_(own_times(h, self.weight, hop), alpha=self.share)


class Skip(Layer):
    """H' = s H W: the same path, around a linear map and all the steps that propagate it."""

    hops = 0

    def setup(self, inputs: int, outputs: int, params: ModelParams, depth: int) -> None:
        self.share, self.weight = params.skip, glorot(inputs, outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        return times(h, self.share * self.weight)


class BothWays(Layer):
    """The mean of one layer over incoming edges and another over outgoing ones."""

    def __init__(self, incoming: Layer, outgoing: Layer) -> None:
        nn.Module.__init__(self)
        self.incoming, self.outgoing = incoming, outgoing
        self.hops, self.outputs = incoming.hops, incoming.outputs

    def forward(self, h: Features, hop: Hop) -> Tensor:
        back = hop._replace(blocks=[block.reverse for block in hop.blocks if block.reverse])
        return self.incoming(h, hop).lerp(self.outgoing(h, back), 0.5)


LAYERS: dict[str, type[Layer]] = {
    "gcn": GCN,
    "gat": GAT,
    "sage": SAGE,
    "gin": GIN,
    "cheb": Cheb,
    "gcnii": GCNII,
    "mlp": Linear,
    "appnp": Linear,  # then Propagate
    "grand": Linear,  # with Propagate after the first
    "sgc": Linear,  # a single one, then Propagate with α = 0
}
