"""Whole graph or samples, and how many runs at once.

The choice rests on sizes and `train.memory_gb` alone, never on the memory that happens to be free.
"""

from dataclasses import dataclass

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.nn.layers.base import Layer
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import SAMPLED_VALIDATION
from gcnpipe.training.machine import usable_cores

_FLOAT = 4
_ONE_THREAD_BELOW = 2**24  # multiplications in a pass; threads save little, and at times cost more


@dataclass(frozen=True)
class Plan:
    sampled: bool
    workers: int  # runs that train side by side
    threads: int  # for each
    small: bool  # Python, not arithmetic, takes most of an epoch
    large: bool  # a layer's output takes over 128 MB
    exact_first_hop: bool = False  # samples read Â X, worked out beforehand


def make_plan(job: Job) -> Plan:
    params, graph = job.params, job.problem.inputs.adjacency
    if job.problem.inputs.owners is not None:  # a batch of small graphs needs little memory
        if job.ranks.count > 1:
            raise UserError("Whole graphs train in one process. Leave out torchrun.")
        workers = min(params.runs, usable_cores()) if job.device.type == "cpu" else 1
        return Plan(sampled=False, workers=workers, threads=1, small=False, large=False)
    budget = params.memory_gb * 1e9
    weights = 5 * _FLOAT * _weights(job)  # with gradients, Adam's two moments and the best so far
    full = weights + _pass_bytes(job, graph.size, graph.matrix.nnz, job.model.layers)
    forced = params.sampling == "always" or job.ranks.count > 1
    sampled = forced or full > budget

    needs: dict[str, tuple[float, str]] = {
        "the model's weights": (weights, "model.hidden or model.layers")
    }
    if job.problem.rehearsals:
        if forced:
            raise UserError("Links train on the whole graph, in one process. Leave out sampling.")
        needs["training"] = (full, "model.hidden")
    elif sampled:
        batch = _sampled_bytes(job)  # on a small graph, samples overlap and take more
        needs["training"] = (batch if forced else min(batch, full), _batch_settings(job))
    scores = 3 * job.model.hidden + (params.runs + 1) * job.problem.target.width
    if job.device.type == "cuda":  # the features go along
        scores += job.problem.inputs.features.size // graph.size
    needs["every node's scores"] = (_FLOAT * graph.size * scores, "model.hidden or train.runs")
    for what, (size, settings) in needs.items():
        if size > budget:
            raise UserError(
                f"{what} would take about {size / 1e9:.2g} GB, more than train.memory_gb "
                f"({params.memory_gb:g}). Raise that, or lower {settings}."
            )

    work = (graph.matrix.nnz * job.hops + job.problem.inputs.features.size) * job.model.hidden
    small = work < _ONE_THREAD_BELOW
    large = not sampled and _FLOAT * graph.size * job.model.hidden > 2**27
    cores, workers = usable_cores(), 1
    if job.device.type == "cpu" and not sampled:
        workers = min(params.runs, cores, int(budget // full))
    threads = 1 if small or workers > 1 else cores
    exact = sampled and _precomputed_bytes(job) <= budget - _sampled_bytes(job)
    return Plan(sampled, workers, threads, small, large, exact)


def _layers(job: Job) -> list[Layer]:
    return [module for module in job.outline.modules() if isinstance(module, Layer)]


def _weights(job: Job) -> int:
    return sum(weight.numel() for weight in job.outline.parameters())


def _pass_bytes(job: Job, nodes: float, entries: float, layers: int) -> float:
    """A training pass in which every layer has this many nodes and entries of Â."""
    model, features = job.model, job.problem.inputs.features
    copies = 3 if isinstance(features, np.ndarray) else 7  # sparse: indices and the transpose too
    per_node = copies * features.size / features.shape[0] + 6 * job.problem.target.width
    per_node += (2 * layers + 2) * model.hidden * job.problem.inputs.adjacency.directions
    per_entry = (7 if job.hops else 0) + layers * max(each.floats_per_edge for each in _layers(job))
    return _FLOAT * (nodes * per_node + entries * per_entry)


def _precomputed_bytes(job: Job) -> float:
    """Of Â X, or infinite if training cannot use it."""
    inputs = job.problem.inputs
    if not job.can_precompute(training=True):
        return np.inf
    return _FLOAT * inputs.features.size * inputs.adjacency.directions


def _sampled_bytes(job: Job) -> float:
    params, graph = job.params, job.problem.inputs.adjacency
    spread = graph.directions * min(params.fanout + 1, graph.matrix.nnz / graph.matrix.shape[0])
    nodes = max(2 * params.batch_size, _validation_share(job))
    total = _pass_bytes(job, min(nodes, graph.size), 0, job.model.layers)
    for _ in range(job.hops):
        entries = min(nodes, graph.size) * spread
        nodes = min(entries, graph.size)
        total += _pass_bytes(job, nodes, entries, 1)
    return total


def _validation_share(job: Job) -> float:
    """The batch that would take as much memory as validation, which keeps no gradients."""
    return min(len(job.problem.validation), SAMPLED_VALIDATION) / 3


def _batch_settings(job: Job) -> str:
    """Those that would make sampling take less memory."""
    depth = "model.hops" if any(layer.propagates for layer in _layers(job)) else "model.layers"
    size = ", train.batch_size" * (2 * job.params.batch_size > _validation_share(job))
    return f"train.fanout{size}, model.hidden or {depth}"
