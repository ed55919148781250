"""Gradient-boosted trees, by LightGBM."""

from pathlib import Path
from typing import Any, Self

import numpy as np
lazy import lightgbm

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.imports import import_without
from gcnpipe.data.arrays import Array
from gcnpipe.models.tabular import Rows, Tabular
from gcnpipe.tasks.target import Target
from gcnpipe.training.machine import usable_cores

import_without("lightgbm", "sklearn", "pandas")  # it needs neither here, and they take a second

SETTINGS = {
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
    "lambda_l2": 5.0,
    "max_bin": 63,
    "feature_pre_filter": False,
    "deterministic": True,
    "force_col_wise": True,  # LightGBM would otherwise choose by timing both ways
    "verbosity": -1,
}
ROUNDS, PATIENCE = 600, 25
MOST_LEAVES = 5e8  # to look up when every node is scored; it bounds the rounds on a large graph
QUICK_ROUND = 1e7  # rows x columns x outputs; above it, fewer and larger steps
LONGEST_ROUND = 2e8  # above it, a sample of the rows


class Trees(Tabular):
    """One booster for classes or a number, and one for each of several labels."""

    boosters: list[lightgbm.Booster]
    effort = 1.0  # the share of the limits above that it may use

    def most_rows(self) -> int:
        affordable = int(self.effort * LONGEST_ROUND / self.inputs / self.width)
        return min(super().most_rows(), max(affordable, 100))

    def learn(self, target: Target, train: Rows, validation: Rows) -> None:
        """Each booster stops when its validation loss no longer falls."""
        settings = self._settings(len(train.targets))
        learn = lightgbm.Dataset(train.columns, params=settings).construct()
        check = learn.create_valid(validation.columns, params=settings).construct()
        rounds = int(np.clip(self.effort * MOST_LEAVES / self.size / self.width, 20, ROUNDS))
        self.boosters = []
        goals = (target.boosting(part.targets, self.balanced) for part in (train, validation))
        for goal, held_out in zip(*goals, strict=True):
            for data, (_, labels, weights, offsets) in (learn, goal), (check, held_out):
                data.set_label(labels).set_weight(weights).set_init_score(offsets)
            stop = lightgbm.early_stopping(PATIENCE, verbose=False, min_delta=1e-5)
            booster = lightgbm.train(
                settings | goal.params, learn, rounds, [check], callbacks=[stop]
            )
            self.boosters.append(booster)

    def apply(self, columns: Array) -> Array:
        """Of two classes, a booster gives only the second one's log odds."""
        options: dict[str, Any] = {"raw_score": True, "num_threads": usable_cores()}
        raw = np.column_stack([booster.predict(columns, **options) for booster in self.boosters])
        return np.pad(raw, [(0, 0), (self.width - raw.shape[1], 0)])

    def importance(self) -> Array:
        return np.sum([booster.feature_importance("gain") for booster in self.boosters], 0)

    def save(self, stem: Path) -> None:
        """LightGBM's own text, less its list of parameters, which holds the thread count."""
        texts = [booster.model_to_string() for booster in self.boosters]
        texts = [text.partition("\nparameters:")[0] for text in texts]
        write_json(stem.with_suffix(".json"), {"width": self.width, "boosters": texts})

    def load(self, stem: Path) -> Self:
        stored = read_json(path := stem.with_suffix(".json"))
        try:
            self.boosters = [lightgbm.Booster(model_str=text) for text in stored["boosters"]]
        except lightgbm.basic.LightGBMError, KeyError, TypeError:
            raise UserError(f"{path} is damaged. Train again.") from None
        self.inputs, self.width = self.boosters[0].num_feature(), stored["width"]
        return self

    def _settings(self, rows: int) -> dict[str, Any]:
        """Small trees for few labels. Without label columns they cut at random, for variety."""
        quick = rows * self.inputs * self.width < QUICK_ROUND
        others = [column for column in range(self.inputs) if column not in self.additive]
        return SETTINGS | {
            "interaction_constraints": [others, self.additive] if self.additive else None,
            "learning_rate": 0.07 if quick else 0.15,
            "num_leaves": int(np.clip(rows**0.5 / 8, 6, 63)),
            "min_data_in_leaf": int(np.clip(rows // 50, 2, 20)),
            "feature_fraction": float(np.clip(16 / self.inputs, 0.25, 0.9)),
            "extra_trees": not self.with_labels,
            "seed": self.seed % 2**31,
            "num_threads": 1 if rows * self.inputs < 1e6 else usable_cores(),
        }
