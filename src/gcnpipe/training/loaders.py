"""What an epoch trains and validates on: the whole graph, samples of it, pairs or small graphs."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol, Self

import numpy as np
import torch
from torch import Tensor

from gcnpipe.data.adjacency import normalized_adjacency
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.pairs import random_pairs
from gcnpipe.nn.batch import CPU, Batch, rows_of
from gcnpipe.nn.blocks import Block, blocks_around
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.tasks.links.outcomes import outcomes
from gcnpipe.training.job import Job
from gcnpipe.training.sampling import SampledAdjacency

SAMPLED_VALIDATION = 8192  # nodes: enough to place an accuracy within half a point
_NEARLY_ALL = 0.85  # of the nodes; leaving out fewer saves less than sharing one block does


class Step(NamedTuple):
    """A batch, and the right answers for some of its nodes."""

    batch: Batch
    rows: Tensor | None  # which of the batch's outputs are examples; None for all
    targets: Array  # as metrics take them
    encoded_targets: Tensor  # as the loss takes them

    @classmethod
    def of(cls, job: Job, batch: Batch, nodes: Array, examples: Examples) -> Self:
        """The batch gives outputs for `nodes`."""
        rows = torch.from_numpy(nodes.searchsorted(examples.nodes)).to(job.device)
        encoded = torch.from_numpy(job.problem.target.encode(examples.targets)).to(job.device)
        return cls(batch, rows if len(nodes) > len(examples) else None, examples.targets, encoded)

    def labelled(self, outputs: Tensor) -> Tensor:
        return outputs if self.rows is None else outputs.index_select(0, self.rows)


class Loader(Protocol):
    validation: Step
    validates_every_node: bool  # and trains on every node too

    def steps(self, seed: int, epoch: int) -> Iterable[Step]: ...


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


class GraphLoader:
    """Mini-batches of whole graphs. They are built once, and come in a new order every epoch."""

    validates_every_node = False

    def __init__(self, job: Job) -> None:
        def step(part: Examples) -> Step:
            batch = Batch.around(job.problem.inputs, part.nodes, job.hops, job.device)
            return Step.of(job, batch, part.nodes, part)

        train, rng = job.problem.train, np.random.default_rng(0)
        batches = np.array_split(
            rng.permutation(len(train)), -(-len(train) // job.params.batch_size)
        )
        self._steps = [step(train[np.sort(rows)]) for rows in batches]
        self.validation = step(job.problem.validation.sample(SAMPLED_VALIDATION, rng))

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        order = np.random.default_rng([seed, epoch]).permutation(len(self._steps))
        return [self._steps[place] for place in order]


class PairLoader:
    """Each step has one rehearsal's hidden links and as many random pairs, on the other edges.

    A network that saw the links that it is asked about would only learn to look them up.
    """

    validates_every_node = False

    def __init__(self, job: Job) -> None:
        self.job, inputs, part = job, job.problem.inputs, job.problem.validation
        nodes, graph = np.arange(inputs.adjacency.size), inputs.adjacency
        features = rows_of(inputs.features, nodes, job.device)
        self._batches = []
        for edges, *_ in job.problem.rehearsals:
            weights = None if edges.weights is None else edges.weights / inputs.weight_unit
            rest = normalized_adjacency(
                edges.pairs, weights, graph.size, graph.form, graph.directions == 2
            )
            blocks = blocks_around(rest, nodes, job.hops, job.device)
            self._batches.append(Batch(nodes, features, blocks))
        batch = Batch.around(inputs, part.nodes, job.hops, job.device)
        self.validation = Step.of(job, batch, part.nodes, part)

    def steps(self, seed: int, epoch: int) -> Iterable[Step]:
        job, rng = self.job, np.random.default_rng([seed, epoch])
        for step in range(job.params.steps):
            turn = (epoch * job.params.steps + step) % len(self._batches)
            _, links, sources, targets = job.problem.rehearsals[turn]
            pairs = np.r_[links, random_pairs(sources, targets, len(links), rng)]
            rows = np.arange(len(pairs))
            batch = replace(self._batches[turn], readout=torch.from_numpy(pairs).to(job.device))
            yield Step.of(job, batch, rows, Examples(rows, outcomes(rows < len(links), 0)))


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


LOADERS: dict[str, Callable[[Job], Loader]] = {"graph": GraphLoader, "pair": PairLoader}
