"""What the earlier stages left behind, which is all that a report draws on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Split
from gcnpipe.data.linked import NodeSets, subjects
from gcnpipe.data.predictions import Predictions
from gcnpipe.data.times import Times
from gcnpipe.prediction.cards import Cards
from gcnpipe.reports.blend_findings import BlendFindings
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import Objective
from gcnpipe.tasks.presentation import Outcome
from gcnpipe.tasks.target import Answers, Target
from gcnpipe.tasks.units import UNITS, Unit

OF_NEIGHBOURS = "degrees", "to_label", "suspects"  # sections that whole graphs do not have


@dataclass(frozen=True)
class Results[T: Target]:
    params: dict[str, dict[str, Any]]
    objective: Objective
    ids: pa.Array  # [N]
    target: T  # calibrated
    labelled: Array  # the numbers of the nodes that have a label
    adjacency: sp.csr_array  # normalised
    split: Split
    predictions: Predictions
    embedding_map: EmbeddingMap | None
    curves: Mapping[str, Array]
    data: dict[str, Any]  # metrics/data.json, and so on
    train: dict[str, Any]
    test: dict[str, Any]
    baselines: dict[str, Any]
    blend: BlendFindings | None = None  # None for a plain GNN
    sets: NodeSets | None = None  # None for one table of nodes
    times: Times | None = None  # None unless the split is by time
    unit: Unit = UNITS["node"]
    folds: dict[str, Any] = field(default_factory=dict)  # metrics/folds.json
    cards: Cards | None = None

    @property
    def sections(self) -> list[str]:
        """Those of the target that suit the unit."""
        named = [*self.target.presentation.sections, *["embedding"] * bool(self.embedding_map)]
        return [name for name in named if self.unit.has_neighbours or name not in OF_NEIGHBOURS]

    @property
    def plural(self) -> str:
        """What to call the examples: among several tables, by their table's name."""
        name = self.sets.schema.node_sets[0] if self.sets and self.unit.name == "node" else ""
        return name if re.fullmatch("[a-z]{2,20}s", name) else self.unit.plural

    @cached_property
    def outcome(self) -> Outcome:
        return self.target.outcome(self.split["test"].targets, self.test_answers, self.plural)

    @cached_property
    def subjects(self) -> Array:
        """The nodes that are predicted for. The others' rows of `predictions` mean nothing."""
        return subjects(self.sets, len(self.ids))

    def answers(self, nodes: Array) -> Answers:
        return self.target.answer(self.predictions, nodes)

    @cached_property
    def test_answers(self) -> Answers:
        return self.answers(self.split["test"].nodes)

    @cached_property
    def validation_answers(self) -> Answers:
        return self.answers(self.split["validation"].nodes)

    @cached_property
    def validation(self) -> dict[str, float]:
        return self.target.score(self.split["validation"].targets, self.validation_answers)

    @property
    def metric(self) -> str:
        """The one to lead with: what training aimed at, if both parts can measure it."""
        return self.target.headline(self.split["test"].targets, self.split["validation"].targets)

    @property
    def rivals(self) -> dict[str, str]:
        """The baselines' titles."""
        titles = {
            "label_propagation": "label propagation",
            "trees_on_features": "trees on features",
            "features_only": "features only",
            "common_neighbours": "common neighbours",
            "feature_similarity": "feature similarity",
            self.target.constant_name: self.target.presentation.constant,
        }
        return {name: title for name, title in titles.items() if name in self.baselines}

    @property
    def best_baseline(self) -> str:
        metric, sign = self.metric, METRICS[self.metric].sign
        return max(self.baselines, key=lambda name: sign * self.baselines[name]["test"][metric])
