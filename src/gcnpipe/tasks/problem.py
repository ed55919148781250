"""All that a model may learn from."""

from dataclasses import dataclass

from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.tasks.target import Target


@dataclass(frozen=True)
class Problem:
    """No test label is among these."""

    inputs: Inputs
    train: Examples
    validation: Examples
    target: Target  # fitted to those two

    @property
    def is_validated(self) -> bool:
        """Are there validation examples, other than the training ones standing in for them?"""
        return len(self.validation) > 0 and self.validation is not self.train
