"""Everything that the runs of one training job have in common."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch

from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.target import Target
from gcnpipe.training.distributed import Ranks
from gcnpipe.training.machine import pick_device
from gcnpipe.training.params import TrainParams


@dataclass(frozen=True)
class Job:
    """No test label is among these."""

    inputs: Inputs
    train: Examples
    validation: Examples
    target: Target
    model: ModelParams
    params: TrainParams
    ranks: Ranks = field(default_factory=Ranks)

    def __post_init__(self) -> None:
        self.target.check(self.params.objective)

    @cached_property
    def device(self) -> torch.device:
        return pick_device(self.params.device)

    @cached_property
    def outline(self) -> GNN:
        """The model's shape, without memory for its weights."""
        with torch.device("meta"):
            return self._stack()

    @property
    def hops(self) -> int:
        return self.outline.hops

    @cached_property
    def fingerprint(self) -> str:
        """Differs whenever the matrices or the labelled nodes do."""
        arrays = [a for part in (self.train, self.validation) for a in (part.nodes, part.targets)]
        for m in self.inputs.adjacency.matrix, self.inputs.features:
            arrays += [m] if isinstance(m, np.ndarray) else [m.indptr, m.indices, m.data]
        digest = hashlib.sha256(f"{self.target} {[a.shape for a in arrays]}".encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def new_model(self, seed: int) -> GNN:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._stack().to(self.device)

    def _stack(self) -> GNN:
        directed = self.inputs.adjacency.directions == 2
        return GNN(self.model, self.inputs.features.shape[1], self.target.width, directed)
