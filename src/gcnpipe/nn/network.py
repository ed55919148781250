"""The one network that every `model.kind` is a variation of."""

from typing import Any

from torch import Tensor, nn

from gcnpipe.nn.architectures import find_architecture
from gcnpipe.nn.batch import Runnable
from gcnpipe.nn.heads import HEADS
from gcnpipe.nn.kernels.dropout import DropoutMasks, relu_dropout
from gcnpipe.nn.layers.base import Layer
from gcnpipe.nn.layers.linear import Linear
from gcnpipe.nn.layers.norm import Norm
from gcnpipe.nn.layers.wrappers import BothWays, WithSkip
from gcnpipe.nn.params import ModelParams


class GNN(nn.Module):
    """dropout → [input layer] → (layer → [norm] → ReLU → dropout → [+ its input])… → output layer

    By default, the last of `model.layers` is the output layer. Residuals, jumping knowledge and
    GCNII need layers of one width, so all are hidden, between a linear input and output layer.

    For a `unit` other than the node, the output layer gives each node a hidden vector, and a head
    reads those of a pair or of a whole graph.
    """

    def __init__(
        self, params: ModelParams, features: int, outputs: int, directed: bool, unit: str = "node"
    ) -> None:
        super().__init__()
        self.params, self.features, self.directed, self.unit = params, features, directed, unit
        layer, first, last, single = find_architecture(params.kind)
        if single:
            depth = 0
        elif params.residual or params.jumping or layer.reads_initial:
            first, depth, last = first or Linear, params.layers, last or Linear
        else:
            depth = max(0, params.layers - (2 if first else 1))

        hidden = params.hidden
        widths = [hidden if first else features] + [hidden] * depth
        self.input = self._make(first, features, hidden) if first else None
        self.input_norm = Norm(params.norm if first and not depth else "none", hidden)
        self.layers = nn.ModuleList(
            self._make(layer, width, hidden, number) for number, width in enumerate(widths[:-1], 1)
        )
        self.norms = nn.ModuleList(Norm(params.norm, hidden) for _ in range(depth))
        head = HEADS.get(unit)
        self.output = self._make(last or layer, widths[-1], hidden if head else outputs)
        self.head = head(hidden, outputs, params, directed) if head else None

        self.hops = sum(each.hops for each in [self.input, *self.layers, self.output] if each)
        self.opens_with = first or (layer if depth else last or layer)
        self.reads_initial = layer.reads_initial

    def forward(self, batch: Runnable, masks: DropoutMasks | None = None) -> Tensor:
        """[targets, outputs] logits, or standardised numbers. With `masks`, a training pass."""
        h, span = self._hidden(batch, masks)
        outputs = batch.apply(self.output, span, h, None, masks)
        return self.head(outputs, batch.readout, masks)[0] if self.head else outputs

    def node_vectors(self, batch: Runnable) -> Tensor:
        """What the head reads."""
        h, span = self._hidden(batch, None)
        return batch.apply(self.output, span, h, None, None)

    def embed(self, batch: Runnable) -> tuple[Tensor, Tensor]:
        """The outputs, and the last hidden layer. Without one, the outputs serve as that too."""
        h, span = self._hidden(batch, None)
        outputs = batch.apply(self.output, span, h, None, None)
        if self.head:
            return self.head(outputs, batch.readout, None)
        return outputs, outputs if h is batch.features else batch.target_rows(span, h)

    def _hidden(self, batch: Runnable, masks: DropoutMasks | None) -> tuple[Any, slice]:
        """The last hidden layer, and the batch's hops that remain for the output layer."""
        params, training = self.params, masks is not None
        h: Any = batch.features  # [sources, features], sparse or dense
        if masks:
            h = masks.drop(masks.drop_nodes(h, params.node_dropout), params.input_dropout)

        span, initial, jumps = slice(0, 0), None, None  # `span` is a layer's share of the hops
        if self.input:
            span = slice(0, self.input.hops)
            h = batch.apply(self.input, span, h, None, masks)  # [nodes, hidden]
            initial = h.relu() if self.reads_initial else None
            h = relu_dropout(self.input_norm(h, training), params.dropout, masks)

        layer: Any
        for layer, norm in zip(self.layers, self.norms, strict=True):
            span = slice(span.stop, span.stop + layer.hops)
            if initial is not None:
                initial = batch.target_rows(span, initial)
            out = batch.apply(layer, span, h, initial, masks)  # [fewer nodes, hidden]
            out = relu_dropout(norm(out, training), params.dropout, masks)
            if params.residual:  # after dropout, and scaled down, or both would compound with depth
                out = batch.target_rows(span, h).add(out, alpha=1 / params.layers)
            if params.jumping:
                jumps = out if jumps is None else batch.target_rows(span, jumps) + out
            h = out
        return h if jumps is None else jumps, slice(span.stop, None)

    def _make(self, kind: type[Layer], inputs: int, outputs: int, depth: int = 0) -> Layer:
        layer = kind(inputs, outputs, self.params, depth)
        if self.directed and layer.hops and not layer.propagates:
            layer = BothWays(layer, kind(inputs, outputs, self.params, depth))
        return WithSkip(layer) if self.params.skip and layer.hops else layer
