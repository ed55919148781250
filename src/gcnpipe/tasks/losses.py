"""What training minimises. Each loss takes a batch's outputs [n, W] and its encoded targets."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcnpipe.data.arrays import Array


def cross_entropy(class_weights: Array | None) -> nn.Module:
    return nn.CrossEntropyLoss(None if class_weights is None else _tensor(class_weights))


class BinaryCrossEntropy(nn.Module):
    """Summed over a node's labels, so that weight decay weighs as it does against one class."""

    def __init__(self, positive_weights: Array | None) -> None:
        super().__init__()
        weights = None if positive_weights is None else _tensor(positive_weights)
        self.loss = nn.BCEWithLogitsLoss(pos_weight=weights, reduction="sum")

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs, targets) / len(targets)


def squared_error() -> nn.Module:
    return nn.MSELoss()


# Consistency pulls every node's noisy outputs toward its noise-free ones, the `teacher`. That is
# sharpened first, and left out where it is unsure, or its early guesses would feed themselves.


def softmax_consistency(
    outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
) -> Tensor:
    distance = (outputs.softmax(1) - (teacher / temperature).softmax(1)).square().sum(1)
    return (distance * (teacher.softmax(1).amax(1) >= confidence)).mean()


def sigmoid_consistency(
    outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
) -> Tensor:
    distance = (outputs.sigmoid() - (teacher / temperature).sigmoid()).square()
    return (distance * (teacher.abs().sigmoid() >= confidence)).sum(1).mean()


def plain_consistency(outputs: Tensor, teacher: Tensor) -> Tensor:
    return functional.mse_loss(outputs, teacher)


def _tensor(weights: Array) -> Tensor:
    return torch.tensor(weights, dtype=torch.float32)
