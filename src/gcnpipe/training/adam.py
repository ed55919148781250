"""Adam, through torch's functional form: `torch.optim.Adam` takes a second to import."""

import torch
from torch import Tensor
from torch.optim.adam import adam

from gcnpipe.nn.network import GNN
from gcnpipe.training.params import TrainParams


class Adam:
    def __init__(self, model: GNN, params: TrainParams) -> None:
        self.lr, self.weights = params.lr, list(model.parameters())
        hidden = set() if params.layer_decay is None else set(model.layers.parameters())
        groups = [
            _Group([w for w in self.weights if w not in hidden], params.weight_decay),
            _Group([w for w in self.weights if w in hidden], params.layer_decay or 0),
        ]
        self.groups = [group for group in groups if group.weights]

    def zero_grad(self) -> None:
        for weight in self.weights:
            weight.grad = None

    @torch.no_grad()
    def step(self) -> None:
        for group in self.groups:
            adam(
                params=group.weights,
                grads=[torch.zeros_like(w) if w.grad is None else w.grad for w in group.weights],
                exp_avgs=group.means,
                exp_avg_sqs=group.squares,
                max_exp_avg_sqs=[],
                state_steps=group.steps,
                fused=True,
                lr=self.lr,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                weight_decay=group.decay,
                amsgrad=False,
                maximize=False,
            )

    def state(self) -> list[Tensor]:
        return [tensor for g in self.groups for tensor in (*g.steps, *g.means, *g.squares)]


class _Group:
    """Weights with one weight decay, and their running moments."""

    def __init__(self, weights: list[Tensor], decay: float) -> None:
        self.weights, self.decay = weights, decay
        self.means = [torch.zeros_like(weight) for weight in weights]
        self.squares = [torch.zeros_like(weight) for weight in weights]
        self.steps = [weight.new_zeros(()) for weight in weights]
