"""Extremely randomised trees (Geurts et al., 2006), as LightGBM's random forest."""

from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
lazy import lightgbm

from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import dense
from gcnpipe.models.tabular import Rows
from gcnpipe.models.trees import SETTINGS, Trees
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import parse_target
from gcnpipe.training.machine import usable_cores

TREES, FEWEST_TREES = 300, 30  # in all, and for each output
DOUBT = 0.02  # the overall mean's share, so that no probability is zero
FOREST = {
    "boosting": "rf",
    "objective": "l2",
    "extra_trees": True,
    "num_leaves": 512,
    "min_data_in_leaf": 1,
    "min_data_in_bin": 1,
    "lambda_l2": 0,
    "bagging_fraction": 0.95,
    "feature_fraction": 0.15,
}


class Forest(Trees):
    """Each tree grows deep on its own, and their mean is the mean target of similar rows.

    Among thousands of sparse counts, that finds more than boosting does.
    """

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        settings: dict[str, Any] = (
            SETTINGS | FOREST | {"seed": self.seed % 2**31, "num_threads": usable_cores()}
        )
        data = lightgbm.Dataset(train.columns, params=settings).construct()
        means = dense(target.ideal(train.targets)).T
        rounds = max(TREES // len(means), FEWEST_TREES)
        self.boosters = [
            lightgbm.train(settings, data.set_label(mean.copy()), rounds) for mean in means
        ]
        self.target, self.overall = target, means.mean(1).tolist()

    def apply(self, columns: Array) -> Array:
        found = [each.predict(columns, num_threads=usable_cores()) for each in self.boosters]
        means = (1 - DOUBT) * np.column_stack(found) + DOUBT * np.array(self.overall)
        return self.target.deactivate(means.astype(np.float32))

    def save(self, stem: Path) -> None:
        super().save(stem)
        write_json(
            stem.with_suffix(".target.json"), [msgspec.to_builtins(self.target), self.overall]
        )

    def load(self, stem: Path) -> Self:
        target, self.overall = read_json(stem.with_suffix(".target.json"))
        self.target = parse_target(target)
        return super().load(stem)
