"""Adam, straight on torch's fused kernel.

`torch.optim.Adam` takes a second to import, and its bookkeeping outlasts a training step on Cora.
"""

import torch
from torch import Tensor

from gcnpipe.nn.network import GNN
from gcnpipe.training.params import TrainParams


class Adam:
    def __init__(self, model: GNN, params: TrainParams) -> None:
        self.lr = params.lr
        apart = params.layer_decay is not None
        inner = list(model.layers.parameters()) if apart else []
        outer = [weight for weight in model.parameters() if not any(weight is w for w in inner)]
        self.weights: list[Tensor] = [*outer, *inner]
        self.means = [torch.zeros_like(weight) for weight in self.weights]
        self.squares = [torch.zeros_like(weight) for weight in self.weights]
        self.steps = torch.zeros((), device=outer[0].device)
        self._one = torch.ones_like(self.steps)
        self._groups = [(slice(len(outer)), params.weight_decay)]
        if inner:
            self._groups.append((slice(len(outer), None), params.layer_decay or 0.0))

    def state(self) -> list[Tensor]:
        return [self.steps, *self.means, *self.squares]

    def step(self, gradients: list[Tensor]) -> None:
        self.steps.add_(self._one)
        for group, decay in self._groups:
            weights = self.weights[group]
            torch._fused_adam_(
                weights,
                [gradient.contiguous() for gradient in gradients[group]],
                self.means[group],
                self.squares[group],
                [],
                [self.steps] * len(weights),
                lr=self.lr,
                beta1=0.9,
                beta2=0.999,
                weight_decay=decay,
                eps=1e-8,
                amsgrad=False,
                maximize=False,
            )
