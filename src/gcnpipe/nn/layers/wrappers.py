"""Options that the network puts around any graph layer."""

from torch import Tensor

from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.layers.base import Layer, glorot, matmul_at_targets


class WithSkip(Layer):
    """H' = layer(H) + s H W: a path for what a node says of itself, which averaging would blur."""

    def __init__(self, layer: Layer) -> None:
        super().__init__(layer.inputs, layer.outputs, layer.params, layer.depth)
        self.hops, self.propagates = layer.hops, layer.propagates
        self.layer = layer
        self.weight = glorot(layer.inputs, layer.outputs)

    def forward(self, h: Features, hop: Hop) -> Tensor:
        skipped = matmul_at_targets(h, self.weight, hop)  # [targets, outputs]
        return self.layer(h, hop).add(skipped, alpha=self.params.skip)


class BothWays(Layer):
    """The mean of one layer over incoming edges and another over outgoing ones."""

    def __init__(self, incoming: Layer, outgoing: Layer) -> None:
        super().__init__(incoming.inputs, incoming.outputs, incoming.params, incoming.depth)
        self.hops = incoming.hops
        self.incoming, self.outgoing = incoming, outgoing

    def forward(self, h: Features, hop: Hop) -> Tensor:
        back = hop._replace(blocks=[block.reverse for block in hop.blocks if block.reverse])
        return self.incoming(h, hop).lerp(self.outgoing(h, back), 0.5)
