"""What a link predictor's models learn from a table of pairs: which of them are hidden links.

Nearly all pairs are not, so the table holds a sample of those, and more of the ones that look like
links. An offset on each row's log odds undoes that (Prentice and Pyke, 1979). An output is then
the log of how many times likelier a link is than between two nodes drawn at random.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
lazy from torch import Tensor, nn

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix
from gcnpipe.tasks import formulas
from gcnpipe.tasks.params import Objective
from gcnpipe.tasks.target import Answers, Boosting, Target
lazy from gcnpipe.tasks.losses import OffsetCrossEntropy, plain_consistency

IS_LINK, OFFSET, IS_HARD = range(3)  # the columns of the targets
TREES = {"lambda_l2": 40, "num_leaves": 16, "learning_rate": 0.12, "feature_fraction": 0.4}


def outcomes(is_link: Array, offsets: Array | float, is_hard: Array | bool = False) -> Array:
    """[n, 3] targets. A hard negative was drawn for looking like a link, and the rest at random."""
    return np.column_stack(np.broadcast_arrays(is_link, offsets, is_hard)).astype(np.float32)


class PairTarget(Target, frozen=True, kw_only=True, tag="pairs"):
    metrics: ClassVar = ("roc_auc",)

    @property
    def width(self) -> int:
        return 1

    def check(self, objective: Objective) -> None:
        if objective.select not in ("loss", *self.metrics):
            raise UserError("train.select must be roc_auc or loss for links.")

    def encode(self, targets: Array) -> Array:
        return targets

    def loss(self, targets: Array, balanced: bool) -> nn.Module:
        return OffsetCrossEntropy()

    def consistency(
        self, outputs: Tensor, teacher: Tensor, temperature: float, confidence: float
    ) -> Tensor:
        return plain_consistency(outputs.sigmoid(), teacher.sigmoid())

    def boosting(self, targets: Array, balanced: bool) -> Iterator[Boosting]:
        is_link, offsets = targets[:, IS_LINK].copy(), targets[:, OFFSET].copy()
        yield Boosting({"objective": "binary"} | TREES, is_link, offsets=offsets)

    def activate(self, outputs: Array) -> Array:
        return outputs

    def deactivate(self, means: Array) -> Array:
        return means

    def ideal(self, targets: Array) -> Matrix:
        raise UserError("The forest is not for links. Take it out of blend.members.")

    def decide(self, means: Array) -> Answers:
        return Answers(means, means, means)

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        fair = targets[:, IS_HARD] == 0
        if targets[fair, IS_LINK].all():  # in a tiny, dense graph, every pair drawn may be a link
            return 0.5
        return formulas.roc_auc(targets[fair, IS_LINK], answers.means[fair, 0])
