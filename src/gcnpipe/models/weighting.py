"""How much each member of a blend counts: outputs = Σ weight · the member's outputs."""

import numpy as np
import torch

from gcnpipe.data.arrays import Array
from gcnpipe.models.minimize import minimize
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import Objective
from gcnpipe.tasks.target import Target

SHRINKAGE = 15  # in nodes' worth of loss: with few validation nodes, it stays near a plain mean
LEAST_SHARE = 0.05  # a member with less is left out


def blend_weights(outputs: Array, targets: Array, target: Target, objective: Objective) -> Array:
    """[M] weights for the members' outputs [M, n, W] on the validation nodes.

    They minimise the loss. But a member may be overconfident and still the most often right, so
    they then move halfway or all the way to the best single member, if the task's metric gains.
    """
    weights = _lowest_loss(outputs, targets, target, objective)
    if 0 < (kept := weights >= LEAST_SHARE * weights.sum()).sum() < len(weights):
        weights[~kept], weights[kept] = 0, _lowest_loss(outputs[kept], targets, target, objective)

    metric = target.leading_metric(objective)
    if metric not in target.defined_metrics(targets):
        return weights

    def score(weights: Array) -> float:
        blended = np.tensordot(weights, outputs, 1)
        return METRICS[metric].sign * target.measure_outputs(metric, targets, blended)

    best = max(np.eye(len(outputs), dtype=np.float32), key=score)
    candidates = [weights, (weights + best) / 2, best] if weights.any() else [best]
    return max(candidates, key=score)  # a tie goes to the first


def _lowest_loss(outputs: Array, targets: Array, target: Target, objective: Objective) -> Array:
    members, encoded = torch.from_numpy(outputs), torch.from_numpy(target.encode(targets))
    loss = target.loss(targets, objective.balanced)

    def penalised(weights: torch.Tensor) -> torch.Tensor:
        spread = (weights - 1 / len(weights)).square().sum()
        return (
            len(targets) * loss(torch.tensordot(weights, members, 1), encoded) + SHRINKAGE * spread
        )

    return minimize(penalised, np.full(len(outputs), 1 / len(outputs)), 50, lowest=0)
