"""What every loader gives the training loop."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol, Self

import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.nn.batch import Batch
from gcnpipe.training.job import Job

SAMPLED_VALIDATION = 8192  # nodes: enough to place an accuracy within half a point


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
