"""What training minimises. Each loss takes a batch's outputs [n, W] and its encoded targets."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcnpipe.data.arrays import Array

# On a CPU, torch's softmax along a short last axis is several times slower than along the first.
# So the softmaxes here work on the transpose, [classes, n].


class CrossEntropy(nn.NLLLoss):
    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        few = outputs.shape[1] < 16  # classes; with more, the transpose costs more than it saves
        log_p = outputs.T.log_softmax(0).T if few else outputs.log_softmax(1)
        return super().forward(log_p, targets)


def cross_entropy(class_weights: Array | None) -> nn.Module:
    return CrossEntropy(None if class_weights is None else _tensor(class_weights))


class BinaryCrossEntropy(nn.Module):
    """Summed over a node's labels, so that weight decay weighs as it does against one class."""

    def __init__(self, positive_weights: Array | None) -> None:
        super().__init__()
        weights = None if positive_weights is None else _tensor(positive_weights)
        self.loss = nn.BCEWithLogitsLoss(pos_weight=weights, reduction="sum")

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return self.loss(outputs, targets) / len(targets)


class OffsetCrossEntropy(nn.Module):
    """Of one yes or no. A target is the answer, then an offset to the log odds."""

    def forward(self, outputs: Tensor, targets: Tensor) -> Tensor:
        answers, offsets = targets[:, 0], targets[:, 1]
        return functional.binary_cross_entropy_with_logits(outputs[:, 0] + offsets, answers)


def squared_error() -> nn.Module:
    return nn.MSELoss()


# Consistency pulls every node's noisy outputs toward its noise-free ones, the `teacher`. That is
# sharpened first, and left out where it is unsure, or its early guesses would feed themselves.


def softmax_consistency(
    outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
) -> Tensor:
    teacher = teacher.T.contiguous()
    sharpened, sure = (teacher / temperature).softmax(0), teacher.softmax(0).amax(0) >= confidence
    distance = functional.mse_loss(outputs.T.softmax(0), sharpened, reduction="none").sum(0)
    return (distance * sure).mean()


def sigmoid_consistency(
    outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
) -> Tensor:
    distance = (outputs.sigmoid() - (teacher / temperature).sigmoid()).square()
    return (distance * (teacher.abs().sigmoid() >= confidence)).sum(1).mean()


def plain_consistency(outputs: Tensor, teacher: Tensor) -> Tensor:
    return functional.mse_loss(outputs, teacher)


def _tensor(weights: Array) -> Tensor:
    return torch.tensor(weights, dtype=torch.float32)
