"""What every model can do: the GNN and the baselines alike."""

from pathlib import Path
from typing import Protocol, Self

from gcnpipe.data.arrays import Array
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.problem import Problem


class Model(Protocol):
    def fit(self, problem: Problem) -> Self:
        """Learn from the train examples. The validation examples may only steer that."""

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        """The outputs for these nodes, in their order."""


class Member(Model, Protocol):
    """A model that reads the context, and can be part of a blend."""

    hops: int  # it reads the rows of the nodes that lie up to so far away

    def importance(self) -> Array:
        """How much it relies on each of the context's first columns, in any unit."""

    def save(self, stem: Path) -> None: ...

    def load(self, stem: Path) -> Self: ...
