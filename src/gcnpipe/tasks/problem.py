"""All that a model may learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predicted_relation import Rehearsal
from gcnpipe.tasks.target import Target


@dataclass(frozen=True)
class Problem:
    """No test label is among these."""

    inputs: Inputs
    train: Examples
    validation: Examples
    target: Target  # fitted to those two
    rehearsals: Sequence[Rehearsal] = ()  # what a GNN learns links from

    @property
    def is_validated(self) -> bool:
        """Are there validation examples, other than the training ones standing in for them?"""
        return len(self.validation) > 0 and self.validation is not self.train

    def sampled(self, most: int, seed: int = 0) -> Self:
        """At most so many examples of each part, with their features and no edge."""
        nodes, train, validation = renumbered_sample(self.train, self.validation, most, seed)
        inputs = Inputs.of_rows(self.inputs.features[nodes])
        return replace(self, inputs=inputs, train=train, validation=validation)


def renumbered_sample(
    train: Examples, validation: Examples, most: int, seed: int = 0
) -> tuple[Array, Examples, Examples]:
    """The sample's nodes, and its two parts with each node as its place among those."""
    rng = np.random.default_rng(seed)
    one, other = train.sample(most, rng), validation.sample(most, rng)
    nodes = np.union1d(one.nodes, other.nodes)
    one, other = (Examples(nodes.searchsorted(part.nodes), part.targets) for part in (one, other))
    return nodes, one, other
