"""The one network that every `model.kind` is a variation of."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcnpipe.models.batch import Hop, Runnable
from gcnpipe.models.layers import LAYERS, BothWays, Layer, Linear, Propagate
from gcnpipe.models.noise import Noise, activate
from gcnpipe.models.params import ModelParams

_ALONE = Hop([], None, None)


class Stack(nn.Module):
    """dropout → [entry] → (layer → [+ input] → [norm] → ReLU → dropout)… → output → [propagation]

    Plainly the last of the `layers` gives the classes. Residuals, jumping knowledge and GCNII need
    layers of one width, so then a linear entry comes before them and a linear output after.
    """

    def __init__(self, params: ModelParams, features: int, classes: int, directed: bool) -> None:
        super().__init__()
        self.params, self.features, self.classes = params, features, classes
        self.directed = directed

        def build(kind: type[Layer], inputs: int, outputs: int, depth: int = 1) -> Layer:
            layer = kind(inputs, outputs, params, depth)
            two = directed and layer.hops
            return BothWays(layer, kind(inputs, outputs, params, depth)) if two else layer

        kind, hidden = LAYERS[params.kind], params.hidden
        linear = params.kind == "sgc"
        framed = not linear and (params.residual or params.jumping or params.kind == "gcnii")
        widths = [hidden] * (params.layers + 1) if framed else [features]
        widths += [] if framed or linear else [hidden] * (params.layers - 1)
        steps = params.hops if params.kind in ("appnp", "sgc") else 0

        self.entry = build(Linear, features, hidden) if framed else None
        self.layers = nn.ModuleList(
            build(kind, *pair, depth) for depth, pair in enumerate(pairwise(widths), 1)
        )
        self.norms = nn.ModuleList(Norm(params.norm, hidden) for _ in self.layers)
        self.output = build(Linear if framed else kind, widths[-1], classes)
        self.propagation = nn.ModuleList(build(Propagate, classes, classes) for _ in range(steps))

        # Each layer with its share of a batch's blocks, in plain lists, which are quick to walk.
        self.hops = 0
        self._hidden = [(*self._place(x), n) for x, n in zip(self.layers, self.norms, strict=True)]
        self._output = self._place(self.output)
        self._propagation = [self._place(step) for step in self.propagation]

    def forward(self, batch: Runnable, noise: Noise | None = None) -> Tensor:
        """Logits [targets, classes]."""
        return self.run(batch, noise, embed=False)[0]

    def run(
        self, batch: Runnable, noise: Noise | None = None, embed: bool = True
    ) -> tuple[Tensor, Tensor]:
        """Logits, and the last hidden layer. A model without one has its logits as embedding."""
        params, h, first, jumps = self.params, batch.features, None, None
        if noise:
            h = noise.drop(noise.drop_nodes(h, params.node_dropout), params.input_dropout)
        if self.entry is not None:
            entered = self.entry.forward(h, _ALONE)
            first = entered.relu() if params.kind == "gcnii" else None
            h = activate(entered, params.dropout, noise)

        for layer, span, norm in self._hidden:
            first = first if first is None else batch.own(span, first)
            out = batch.apply(layer, span, h, first, noise)
            if params.residual:
                out = out.add_(batch.own(span, h))
            h = activate(norm.forward(out, noise is not None), params.dropout, noise)
            if params.jumping:
                jumps = h if jumps is None else batch.own(span, jumps) + h
        h = h if jumps is None else jumps

        layer, span = self._output
        first = logits = batch.apply(layer, span, h, None, noise)
        for step, later in self._propagation:
            first = batch.own(later, first)
            logits = batch.apply(step, later, logits, first, noise)
        return logits, batch.own(slice(span.start, None), h) if embed and self._hidden else logits

    def _place(self, layer: Layer) -> tuple[Layer, slice]:
        self.hops += layer.hops
        return layer, slice(self.hops - layer.hops, self.hops)


class Norm(nn.Module):
    """Standardise each feature over the nodes (batch), each node over its features (layer)."""

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.kind = kind
        if kind != "none":
            self.gain, self.bias = nn.Parameter(torch.ones(width)), nn.Parameter(torch.zeros(width))
        if kind == "batch":
            self.mean, self.variance = nn.Buffer(torch.zeros(width)), nn.Buffer(torch.ones(width))

    def forward(self, h: Tensor, training: bool) -> Tensor:
        if self.kind == "batch":
            learn = training and len(h) > 1
            return functional.batch_norm(h, self.mean, self.variance, self.gain, self.bias, learn)
        if self.kind == "layer":
            return functional.layer_norm(h, h.shape[1:], self.gain, self.bias)
        return h
