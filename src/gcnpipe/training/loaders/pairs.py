"""Pairs of nodes, for predicting links."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch

from gcnpipe.data.adjacency import normalized_adjacency
from gcnpipe.data.examples import Examples
from gcnpipe.data.pairs import random_pairs
from gcnpipe.nn.batch import Batch, rows_of
from gcnpipe.nn.blocks import blocks_around
from gcnpipe.tasks.links.outcomes import outcomes
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import Step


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
