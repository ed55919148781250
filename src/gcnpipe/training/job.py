"""Everything that the runs of one training job have in common."""

import hashlib
import threading
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import torch

from gcnpipe.nn.layers.gcn import GCN
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.distributed import Ranks
from gcnpipe.training.machine import pick_device
from gcnpipe.training.params import TrainParams

_SEEDING = threading.Lock()  # torch has one generator for all threads


@dataclass(frozen=True)
class Job:
    problem: Problem
    model: ModelParams
    params: TrainParams
    ranks: Ranks = field(default_factory=Ranks)

    def __post_init__(self) -> None:
        self.problem.target.check(self.params.objective)

    @cached_property
    def device(self) -> torch.device:
        return pick_device(self.params.device)

    @cached_property
    def outline(self) -> GNN:
        """The network's shape, without memory for its weights."""
        with torch.device("meta"):
            return self._network()

    @property
    def hops(self) -> int:
        return self.outline.hops

    def can_precompute(self, training: bool) -> bool:
        """Does every such pass start with the same dense Â X?"""
        dense = isinstance(self.problem.inputs.features, np.ndarray)
        dropped = training and (self.model.input_dropout or self.model.node_dropout)
        return dense and not dropped and self.outline.opens_with is GCN

    @cached_property
    def fingerprint(self) -> str:
        """Differs whenever the matrices or the labelled nodes do."""
        problem = self.problem
        parts = problem.train, problem.validation
        arrays = [array for part in parts for array in (part.nodes, part.targets)]
        for m in problem.inputs.adjacency.matrix, problem.inputs.features:
            arrays += [m] if isinstance(m, np.ndarray) else [m.indptr, m.indices, m.data]
        digest = hashlib.sha256(f"{problem.target} {[a.shape for a in arrays]}".encode())
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def new_model(self, seed: int) -> GNN:
        with _SEEDING, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            return self._network().to(self.device)

    def _network(self) -> GNN:
        inputs, target = self.problem.inputs, self.problem.target
        directed = inputs.adjacency.directions == 2
        return GNN(self.model, inputs.features.shape[1], target.width, directed, inputs.unit)
