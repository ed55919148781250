"""The one network that every `model.kind` is a variation of."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcnpipe.nn.batch import Runnable
from gcnpipe.nn.kernels.dropout import DropoutMasks, activate
from gcnpipe.nn.kernels.products import Features
from gcnpipe.nn.layers import LAYERS, BothWays, Layer, Linear, Propagate, Skip, WithSkip
from gcnpipe.nn.params import ModelParams

Placed = tuple[Layer, slice]  # a layer, with its share of a batch's blocks


class GNN(nn.Module):
    """dropout → [entry] → (layer → [norm] → ReLU → dropout → [+ its input])… → output

    Plainly the last of `model.layers` gives the classes. Residuals, jumping knowledge and GCNII
    need layers of one width, so then a linear entry comes before them and a linear output after.
    APPNP and SGC propagate the output over the graph, and GRAND the entry.
    """

    def __init__(self, params: ModelParams, features: int, classes: int, directed: bool) -> None:
        super().__init__()
        self.params, self.features, self.classes = params, features, classes
        self.directed, self.hops = directed, 0
        kind, hidden = LAYERS[params.kind], params.hidden
        framed = params.kind != "sgc" and (
            params.residual or params.jumping or params.kind == "gcnii"
        )
        entered = framed or params.kind == "grand"
        count = (
            params.layers if framed else 0 if params.kind == "sgc" else params.layers - 1 - entered
        )

        # The modules own the weights. The plain lists beside them are quicker to walk.
        self.layers, self.norms, self.frame = nn.ModuleList(), nn.ModuleList(), nn.ModuleList()
        self._entry = [self._add(self.frame, Linear, features, hidden)] if entered else []
        self._entry += self._propagation(features, hidden) if params.kind == "grand" else []
        # A two-layer GRAND has no hidden layer but its entry.
        self.entry_norm = Norm(params.norm if entered and count < 1 else "none", hidden)
        self._hidden: list[tuple[Layer, slice, Norm]] = []
        width = hidden if entered else features
        for depth in range(1, count + 1):
            self.norms.append(norm := Norm(params.norm, hidden))
            self._hidden.append((*self._add(self.layers, kind, width, hidden, depth), norm))
            width = hidden
        self._output = [self._add(self.frame, Linear if framed else kind, width, classes)]
        self._output += self._propagation(width, classes) if params.kind in ("appnp", "sgc") else []

    @property
    def opens_with_gcn(self) -> bool:
        return self.params.kind == "gcn" and not self._entry

    def forward(self, batch: Runnable, noise: DropoutMasks | None = None) -> Tensor:
        """Logits [targets, classes]."""
        return _through(self._output, batch, self._encode(batch, noise), noise)

    def embed(self, batch: Runnable) -> tuple[Tensor, Tensor]:
        """Logits, and the last hidden layer. Without one, the logits serve as that too."""
        h = self._encode(batch, None)
        logits = _through(self._output, batch, h, None)
        remaining = slice(self._output[0][1].start, None)
        return logits, logits if h is batch.features else batch.own(remaining, h)

    def _encode(self, batch: Runnable, noise: DropoutMasks | None) -> Any:
        params, first, jumps = self.params, None, None
        h: Any = batch.features  # sparse or dense until the first layer, and dense after
        if noise:
            h = noise.drop(noise.drop_nodes(h, params.node_dropout), params.input_dropout)
        if self._entry:
            entered = _through(self._entry, batch, h, noise)
            first = entered.relu() if params.kind == "gcnii" else None
            h = activate(self.entry_norm.forward(entered, noise is not None), params.dropout, noise)
        for layer, span, norm in self._hidden:
            first = first if first is None else batch.own(span, first)
            out = batch.apply(layer, span, h, first, noise)
            out = activate(norm.forward(out, noise is not None), params.dropout, noise)
            # Added after dropout, and scaled down, or noise and size would compound with depth.
            h = batch.own(span, h).add(out, alpha=1 / params.layers) if params.residual else out
            if params.jumping:
                jumps = h if jumps is None else batch.own(span, jumps) + h
        return h if jumps is None else jumps

    def _add(
        self, owner: nn.ModuleList, kind: type[Layer], inputs: int, outputs: int, depth: int = 0
    ) -> Placed:
        layer = kind(inputs, outputs, self.params, depth)
        if self.directed and layer.hops:
            layer = BothWays(layer, kind(inputs, outputs, self.params, depth))
        if self.params.skip and layer.hops and kind is not Propagate:
            layer = WithSkip(layer, inputs, self.params.skip)
        owner.append(layer)
        self.hops += layer.hops
        return layer, slice(self.hops - layer.hops, self.hops)

    def _propagation(self, inputs: int, width: int) -> list[Placed]:
        """The steps that follow a linear map of this shape, then any skip around them all."""
        start = self.hops
        steps = [self._add(self.frame, Propagate, width, width) for _ in range(self.params.hops)]
        if self.params.skip:
            skip, _ = self._add(self.frame, Skip, inputs, width)
            steps.append((skip, slice(start, self.hops)))
        return steps


def _through(
    layers: list[Placed], batch: Runnable, h: Features, noise: DropoutMasks | None
) -> Tensor:
    """One layer, then any steps of propagation, each of which returns to that layer's output."""
    first = out = batch.apply(*layers[0], h, None, noise)
    for step, span in layers[1:]:
        if isinstance(step, Skip):
            out = out + batch.own(span, batch.apply(step, slice(0), h, None, noise))
        else:
            first = batch.own(span, first)
            out = batch.apply(step, span, out, first, noise)
    return out


class Norm(nn.Module):
    """Standardise each feature over the nodes (batch), or each node over its features (layer)."""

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
