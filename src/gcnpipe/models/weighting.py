"""How much each member of a blend counts: outputs = Σ weight · the member's outputs."""

import numpy as np
import torch

from gcnpipe.data.arrays import Array
from gcnpipe.models.minimize import minimize
from gcnpipe.tasks.params import Objective
from gcnpipe.tasks.target import Target

SHRINKAGE = 15  # in nodes' worth of loss: with few validation nodes, it stays near a plain mean
LEAST_SHARE = 0.05  # a member with less is left out


def blend_weights(outputs: Array, targets: Array, target: Target, objective: Objective) -> Array:
    """[M] weights for the members' outputs [M, n, W] on the validation nodes.

    They minimise the loss. Choosing by accuracy instead would follow single nodes. They need not
    sum to one, so that they can tone down members that are too sure.
    """
    weights = _lowest_loss(outputs, targets, target, objective)
    if 0 < (kept := weights >= LEAST_SHARE * weights.sum()).sum() < len(weights):
        weights[~kept], weights[kept] = 0, _lowest_loss(outputs[kept], targets, target, objective)
    return weights if weights.any() else np.full_like(weights, 1 / len(weights))


def _lowest_loss(outputs: Array, targets: Array, target: Target, objective: Objective) -> Array:
    members, encoded = torch.from_numpy(outputs), torch.from_numpy(target.encode(targets))
    loss = target.loss(targets, objective.balanced)
    shrinkage: float = SHRINKAGE
    if target.close_fit:
        shrinkage *= min(1, *(loss(each, encoded).item() / target.close_fit for each in members))

    def penalised(weights: torch.Tensor) -> torch.Tensor:
        spread = (weights - 1 / len(weights)).square().sum()
        return (
            len(targets) * loss(torch.tensordot(weights, members, 1), encoded) + shrinkage * spread
        )

    return minimize(penalised, np.full(len(outputs), 1 / len(outputs)), 50, lowest=0)
