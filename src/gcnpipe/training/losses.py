"""What training minimises, each loss with its gradient with respect to the logits.

Probabilities are held as [classes, nodes]: a softmax along a short last axis is ten times slower.
"""

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.training.params import TrainParams


def class_weights(part: Examples, classes: int, balanced: bool) -> Array:
    counts = np.bincount(part.labels, minlength=classes)
    return 1 / np.maximum(counts, 1) if balanced else np.ones(classes)


class CrossEntropy:
    """-Σᵢ wᵢ log pᵢ[yᵢ] over some labelled nodes, with weights that sum to one."""

    def __init__(self, labels: Array, by_class: Array, device: torch.device) -> None:
        self.labels = labels
        weights = (by_class[labels] / by_class[labels].sum()).astype(np.float32)
        wanted = np.zeros((len(by_class), len(labels)), np.float32)
        wanted[labels, np.arange(len(labels))] = -weights
        self._weights = torch.from_numpy(weights).to(device)
        self._wanted = torch.from_numpy(wanted).to(device)
        self._flat = self._wanted.view(-1)

    def __call__(self, log_p: Tensor) -> float:
        return self._flat.dot(log_p.view(-1)).item()

    def gradient(self, log_p: Tensor) -> Tensor:
        """wᵢ (pᵢ - onehot(yᵢ))"""
        return self._wanted.addcmul(log_p.exp(), self._weights)


def consistency_gradient(log_p: Tensor, teacher: Tensor, params: TrainParams) -> Tensor:
    """For the mean of ‖pᵢ - qᵢ‖², with q the noise-free prediction `teacher`, sharpened.

    Nodes that the teacher is unsure of count as zero, or its early guesses would feed themselves.
    """
    p = log_p.exp()
    pull = (p - (teacher / params.temperature).softmax(0)).mul_(p)
    pull.addcmul_(p, pull.sum(0), value=-1)
    return pull.mul_((teacher.amax(0).exp_() >= params.confidence) * (2 / p.shape[1]))
