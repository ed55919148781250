"""Mini-batches of many small graphs."""

from collections.abc import Iterable

import numpy as np

from gcnpipe.data.examples import Examples
from gcnpipe.nn.batch import Batch
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.step import SAMPLED_VALIDATION, Step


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
