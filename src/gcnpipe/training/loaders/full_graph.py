"""The whole graph at every step, as in Kipf and Welling (2017)."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.nn.batch import Batch, rows_of
from gcnpipe.nn.blocks import Block, blocks_around
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import Step

_NEARLY_ALL = 0.85  # of the nodes; leaving out fewer saves less than sharing one block does


class FullGraphLoader:
    """One step an epoch. Each layer computes only the rows that the loss can reach."""

    def __init__(self, job: Job) -> None:
        self.job, problem = job, job.problem
        self._every_node = np.arange(problem.inputs.adjacency.size)
        # The two batches share what covers the whole graph, so that it is stored once.
        self._features = rows_of(problem.inputs.features, self._every_node, job.device)
        self._whole: Block | None = None
        self._whole_precomputed: Block | None = None

        self.validates_every_node = job.params.consistency > 0  # every node is then in the loss
        self._training = self._step(problem.train, job.can_precompute(training=True))
        self.validation = self._step(problem.validation, job.can_precompute(training=False))

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        return [self._training]

    def _step(self, examples: Examples, precompute: bool) -> Step:
        nodes = self._every_node if self.validates_every_node else examples.nodes
        batch = self._batch(nodes)
        return Step.of(self.job, self._precomputed(batch) if precompute else batch, nodes, examples)

    def _precomputed(self, batch: Batch) -> Batch:
        """The batch with Â X, computed once for all epochs."""
        first, *rest = batch.blocks
        if first is not self._whole:
            return batch.with_precomputed()
        self._whole_precomputed = self._whole_precomputed or batch.with_precomputed().blocks[0]
        return replace(batch, blocks=[self._whole_precomputed, *rest])

    def _batch(self, nodes: Array) -> Batch:
        job, inputs, size = self.job, self.job.problem.inputs, len(self._every_node)
        blocks = blocks_around(inputs.adjacency, nodes, job.hops, job.device, _NEARLY_ALL)
        if blocks and len(blocks[0].targets) == size:
            whole = self._whole = self._whole or blocks[0]
            blocks = [whole if len(block.targets) == size else block for block in blocks]
        sources = blocks[0].sources if blocks else nodes
        if len(sources) == size:
            return Batch(sources, self._features, blocks)
        return Batch(sources, rows_of(inputs.features, sources, job.device), blocks)
