"""What every model can do: the GNN and the baselines alike."""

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
