"""A sample of the nodes and of their neighbours at each step, for a graph that is too large."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.nn.batch import CPU, Batch
from gcnpipe.nn.blocks import Block
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import SAMPLED_VALIDATION, Step
from gcnpipe.training.sampling import SampledAdjacency


class NeighbourLoader:
    """`train.steps` random mini-batches an epoch, each with a few of its nodes' neighbours."""

    validates_every_node = False

    def __init__(self, job: Job, exact_first_hop: bool) -> None:
        self.job, inputs = job, job.problem.inputs
        self._hops, self._fanout = job.hops, job.params.fanout
        self._precomputed: Sequence[Tensor] = []  # Â X [N, features] for each direction
        if exact_first_hop:
            graph, features = inputs.adjacency, torch.from_numpy(inputs.features)
            self._precomputed = (Sparse.from_scipy(graph.matrix, CPU) @ features).split(graph.size)
            self._hops -= 1  # the rest take over its share, and a batch reaches as many nodes
            reach = (self._fanout + 1) ** (job.hops / max(self._hops, 1))
            self._fanout = int(min(reach - 1, graph.size))
        rng = np.random.default_rng(0)  # the same sample every epoch, so that scores compare
        examples = job.problem.validation.sample(SAMPLED_VALIDATION, rng)
        self.validation = Step.of(job, self._batch(examples.nodes, rng), examples.nodes, examples)

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        job, size = self.job, self.job.problem.inputs.adjacency.size
        rng = np.random.default_rng([seed, epoch, job.ranks.rank])
        share = max(1, job.params.batch_size // job.ranks.count)
        for _ in range(job.params.steps):
            examples = job.problem.train.sample(share, rng)
            unlabelled = rng.integers(size, size=share if job.params.consistency else 0)
            nodes = np.union1d(examples.nodes, unlabelled)
            yield Step.of(job, self._batch(nodes, rng), nodes, examples)

    def _batch(self, nodes: Array, rng: np.random.Generator) -> Batch:
        inputs, device = self.job.problem.inputs, self.job.device
        graph = inputs.adjacency
        sampled = SampledAdjacency(graph.matrix, graph.degrees, graph.form, self._fanout, rng)
        batch = Batch.around(replace(inputs, adjacency=sampled), nodes, self._hops, device)
        if self._precomputed:
            rows = torch.from_numpy(batch.sources)
            products = [product.index_select(0, rows).to(device) for product in self._precomputed]
            first = Block.without_edges(graph, batch.sources, device).with_precomputed(products)
            batch.blocks.insert(0, first)
        return batch
