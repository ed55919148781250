"""Whole graph or samples, and how many runs at once.

The choice rests on sizes and `train.memory_gb` alone, never on the memory that happens to be free.
"""

from dataclasses import dataclass

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.nn.params import PROPAGATING
from gcnpipe.training.job import Job
from gcnpipe.training.loaders import SAMPLED_VALIDATION
from gcnpipe.training.machine import can_fork, usable_cores

_FLOAT = 4
_ONE_THREAD_BELOW = 2**24  # multiplications in a pass; threads save little, and at times cost more


@dataclass(frozen=True)
class Plan:
    sampled: bool
    workers: int  # processes, each training whole runs
    threads: int  # in each
    large: bool  # a layer's output takes over 128 MB
    exact_first_hop: bool = False  # samples read Â X, worked out beforehand


def make_plan(task: Job) -> Plan:
    params, graph = task.params, task.inputs.adjacency
    budget = params.memory_gb * 1e9
    weights = 5 * _FLOAT * _weights(task)  # with gradients, Adam's two moments and the best so far
    full = weights + _pass_bytes(task, graph.size, graph.matrix.nnz, task.model.layers)
    forced = params.sampling == "always" or task.ranks.count > 1
    sampled = forced or full > budget

    needs: dict[str, tuple[float, str]] = {
        "the model's weights": (weights, "model.hidden or model.layers")
    }
    if sampled:
        batch = _sampled_bytes(task)  # on a small graph, samples overlap and take more
        needs["training"] = (batch if forced else min(batch, full), _batch_settings(task))
    scores = 3 * task.model.hidden + (params.runs + 1) * task.target.width
    if task.device.type == "cuda":  # the features go along
        scores += task.inputs.features.size // graph.size
    needs["every node's scores"] = (_FLOAT * graph.size * scores, "model.hidden or train.runs")
    for what, (size, settings) in needs.items():
        if size > budget:
            raise UserError(
                f"{what} would take about {size / 1e9:.2g} GB, more than train.memory_gb "
                f"({params.memory_gb:g}). Raise that, or lower {settings}."
            )

    large = not sampled and _FLOAT * graph.size * task.model.hidden > 2**27
    cores = usable_cores()
    if can_fork() and task.device.type == "cpu" and not sampled:
        workers = min(params.runs, cores, int(budget // full))
        if workers > 1:
            return Plan(sampled, workers, 1, large)
    small = (graph.matrix.nnz * task.hops + task.inputs.features.size) * task.model.hidden
    exact = sampled and _sums_bytes(task) <= budget - _sampled_bytes(task)
    return Plan(sampled, 1, 1 if small < _ONE_THREAD_BELOW else cores, large, exact)


def _weights(task: Job) -> int:
    return sum(weight.numel() for weight in task.outline.parameters())


def _pass_bytes(task: Job, nodes: float, entries: float, layers: int) -> float:
    """A training pass in which every layer has this many nodes and entries of Â."""
    model, features = task.model, task.inputs.features
    copies = 3 if isinstance(features, np.ndarray) else 7  # sparse: indices and the transpose too
    per_node = copies * features.size / features.shape[0] + 6 * task.target.width
    per_node += (2 * layers + 2) * model.hidden * task.inputs.adjacency.directions
    per_entry = (7 if task.hops else 0) + (8 * model.heads * layers if model.kind == "gat" else 0)
    return _FLOAT * (nodes * per_node + entries * per_entry)


def _sums_bytes(task: Job) -> float:
    """Â X, if that is dense, is what the model starts from, and stays the same throughout."""
    model, features = task.model, task.inputs.features
    fixed = isinstance(features, np.ndarray) and not (model.input_dropout or model.node_dropout)
    if not (fixed and task.outline.opens_with_gcn):
        return np.inf
    return _FLOAT * features.size * task.inputs.adjacency.directions


def _sampled_bytes(task: Job) -> float:
    params, graph = task.params, task.inputs.adjacency
    spread = graph.directions * min(params.fanout + 1, graph.matrix.nnz / graph.matrix.shape[0])
    nodes = max(2 * params.batch_size, _validation_share(task))
    total = _pass_bytes(task, min(nodes, graph.size), 0, task.model.layers)
    for _ in range(task.hops):
        entries = min(nodes, graph.size) * spread
        nodes = min(entries, graph.size)
        total += _pass_bytes(task, nodes, entries, 1)
    return total


def _validation_share(task: Job) -> float:
    """The batch that would take as much memory as validation, which keeps no gradients."""
    return min(len(task.validation), SAMPLED_VALIDATION) / 3


def _batch_settings(task: Job) -> str:
    """Those that would make sampling take less memory."""
    depth = "model.hops" if task.model.kind in PROPAGATING else "model.layers"
    size = ", train.batch_size" * (2 * task.params.batch_size > _validation_share(task))
    return f"train.fanout{size}, model.hidden or {depth}"
