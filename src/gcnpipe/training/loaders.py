"""What an epoch trains and validates on: the whole graph, or samples of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.nn.batch import CPU, Batch, blocks_around, features_on, rows_of
from gcnpipe.nn.blocks import Block, Shortcut
from gcnpipe.nn.kernels.products import constant, times
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.training.job import Job
from gcnpipe.training.sampling import SampledAdjacency

_MOST = 0.85  # leaving out fewer nodes than this saves less than sharing one block does
_SMALL = 2**17  # stored features; a larger product waits for memory, and not for its loops
SAMPLED_VALIDATION = 8192  # nodes: enough to place an accuracy within half a point


class Step(NamedTuple):
    batch: Batch
    labelled: Tensor | None  # which of the batch's outputs have labels; None for all
    examples: Examples
    targets: Tensor


class Loader:
    validation: Step

    def __init__(self, task: Job) -> None:
        self.task = task

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        raise NotImplementedError

    def _step(self, batch: Batch, outputs: Array, part: Examples) -> Step:
        device = self.task.device
        rows = torch.from_numpy(outputs.searchsorted(part.nodes)).to(device)
        targets = torch.from_numpy(self.task.target.encode(part.targets)).to(device)
        return Step(batch, rows if len(outputs) > len(part) else None, part, targets)


class FullGraphLoader(Loader):
    """One step an epoch. Each layer computes only the rows that the loss can reach."""

    def __init__(self, task: Job) -> None:
        super().__init__(task)
        self._everyone = np.arange(task.inputs.adjacency.size)
        self._whole: Block | None = None
        self._all_features = rows_of(task.inputs.features, self._everyone, task.device)
        if isinstance(self._all_features, Tensor):
            constant(self._all_features)
        self._small = isinstance(self._all_features, Sparse) and task.inputs.features.size < _SMALL
        parts = task.train, task.validation
        if task.params.consistency:  # every node is in the loss
            batch = self._batch(self._everyone)
            training, self.validation = (self._step(batch, self._everyone, p) for p in parts)
        else:
            training, self.validation = (
                self._step(self._batch(p.nodes), p.nodes, p) for p in parts
            )
        self._steps = [training]

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        return self._steps

    def _batch(self, nodes: Array) -> Batch:
        task, size = self.task, len(self._everyone)
        blocks = blocks_around(task.inputs.adjacency, nodes, task.hops, task.device, _MOST)
        if blocks and len(blocks[0].targets) == size:
            whole = self._whole = self._whole or blocks[0]
            blocks = [whole if len(block.targets) == size else block for block in blocks]
        if self._small and blocks and len(blocks[0].targets) < size:
            return _by_length(task, nodes)
        sources = blocks[0].sources if blocks else nodes
        if len(sources) == size:
            return Batch(sources, self._all_features, blocks)
        features = rows_of(task.inputs.features, sources, task.device)
        return Batch(
            sources, constant(features) if isinstance(features, Tensor) else features, blocks
        )


def _by_length(task: Job, nodes: Array) -> Batch:
    """A batch whose sparse rows are sorted by length, so that the CPU foresees where each ends."""
    graph, features = task.inputs.adjacency, task.inputs.features
    assert not isinstance(features, np.ndarray)
    blocks: list[Block] = []
    for matrix in [graph.matrix] * (task.hops - 1) + [features]:  # each reads the next one's rows
        blocks.insert(0, Block.around(graph, nodes, task.device, key=np.diff(matrix.indptr)))
        nodes = blocks[0].sources
    return Batch(nodes, features_on(features[nodes], task.device), blocks)


class NeighbourLoader(Loader):
    """`train.steps` random mini-batches an epoch, each with a few of its nodes' neighbours."""

    def __init__(self, task: Job, exact_first_hop: bool) -> None:
        super().__init__(task)
        self._hops, self._fanout = task.hops, task.params.fanout
        self._sums: Sequence[Tensor] = []  # Â X in each direction
        if exact_first_hop:
            graph, features = task.inputs.adjacency, torch.from_numpy(task.inputs.features)
            self._sums = (Sparse.from_scipy(graph.matrix, CPU) @ features).split(graph.size)
            self._hops -= 1  # the rest take over its share, and a batch reaches as many nodes
            reach = (self._fanout + 1) ** (task.hops / max(self._hops, 1))
            self._fanout = int(min(reach - 1, graph.size))
        rng = np.random.default_rng(0)  # the same sample every epoch, so that scores compare
        part = task.validation.sample(SAMPLED_VALIDATION, rng)
        self.validation = self._step(self._batch(part.nodes, rng), part.nodes, part)

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        task = self.task
        rng = np.random.default_rng([seed, epoch, task.ranks.rank])
        share = max(1, task.params.batch_size // task.ranks.count)
        for _ in range(task.params.steps):
            part = task.train.sample(share, rng)
            others = share if task.params.consistency else 0
            outputs = np.union1d(part.nodes, rng.integers(task.inputs.adjacency.size, size=others))
            yield self._step(self._batch(outputs, rng), outputs, part)

    def _batch(self, nodes: Array, rng: np.random.Generator) -> Batch:
        task, graph = self.task, self.task.inputs.adjacency
        sampled = SampledAdjacency(graph.matrix, graph.degrees, graph.form, self._fanout, rng)
        batch = Batch.around(
            replace(task.inputs, adjacency=sampled), nodes, self._hops, task.device
        )
        if self._sums:
            rows = batch.sources
            ways = [self._summed(sums, rows) for sums in self._sums]
            batch.blocks.insert(0, Block.precomputed(graph, rows, rows, task.device, ways))
        return batch

    def _summed(self, sums: Tensor, nodes: Array) -> Shortcut:
        rows = sums.index_select(0, torch.from_numpy(nodes)).to(self.task.device)
        return lambda _, weight: times(rows, weight)
