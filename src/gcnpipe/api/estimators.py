"""The Python API. It calls the same functions as the pipeline's stages."""

from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, suggest, warn
from gcnpipe.core.files import SCRATCH, atomic_files, finish_moves, read_json, whole, write_json
from gcnpipe.core.params import plain
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types
from gcnpipe.data.normalize import normalize
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation.metrics import evaluate
from gcnpipe.inputs.id_index import row_numbers
from gcnpipe.prediction.output import known_tables, prediction_table
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.project.choices import choose
from gcnpipe.project.trained import one_run, project_of, trained_params, undisturbed
from gcnpipe.settings.recipes import find_recipe
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.training.fit import train

_MARK = "classifier.json"  # tells a folder that `save` wrote from any other


class NodeClassifier:
    """Labels every node of a graph, and nodes that join it later.

    Settings are chosen as `gcnpipe init` chooses them, then changed by `recipe`, then by
    `settings`: any key of the normalize, model and train sections of params.yaml. `split` takes
    keys of the split section.

    >>> classifier = NodeClassifier(kind="sage", hidden=128).fit(graph)
    """

    def __init__(
        self,
        recipe: str | None = None,
        *,
        split: dict[str, Any] | None = None,
        coverage: float = 0.9,
        threshold: float | dict[str, float] | None = None,
        **settings: Any,
    ) -> None:
        self.recipe, self.split = recipe, plain(split or {})
        self.coverage, self.settings = plain(coverage), plain(settings)
        self.threshold = plain(threshold)
        self._overridden(Settings.parse({}))  # a typo should not wait for `fit`
        self._predictor: Predictor | None = None

    def fit(self, graph: Graph) -> Self:
        """Train on one part of the labels, stop on a second, and keep a third for `metrics_`."""
        _require_graph(graph)
        calibrate = CalibrateParams.parse({"coverage": self.coverage, "threshold": self.threshold})
        choices = choose(graph, **self.split)
        warn(choices.prepared.warnings)
        prepared, parts = choices.prepared, choices.parts
        chosen = self._overridden(choices.settings)
        features, seen = prepared.features, (parts["train"], parts["validation"])
        inputs = normalize(graph.edges, graph.weights, features, chosen.normalize)
        trained = train(inputs, *seen, graph.classes, chosen.model, chosen.train)
        goal = Goal.of(*seen, graph.classes, chosen.train)
        calibration = Calibration.fit(trained.scores, parts["validation"], calibrate, goal)
        self._predictor = Predictor(
            trained.ensemble,
            calibration,
            inputs,
            prepared.encoders,
            graph.ids,
            Types(graph.id_type, graph.label_type),
        )
        self._scores, self._parts = trained.scores, parts
        self.notes_ = choices.notes()
        return self

    def predict(self, new: Graph | None = None) -> Array:
        """Classes [n]: of every node of the fitted graph, or of `new` nodes."""
        return self._typed_classes[self._fitted.calibration.decide(self._probabilities(new))]

    def predict_proba(self, new: Graph | None = None) -> Array:
        """Calibrated probabilities [n, C], in the order of `classes_`.

        Build `new` with `Graph.from_frames(nodes, edges, known=classifier.ids_)`.
        """
        return self._probabilities(new)[:, self._typed_classes.argsort()]

    def _probabilities(self, new: Graph | None) -> Array:
        fitted = self._fitted
        if new is None:
            return fitted.calibration.apply(self._scores.probabilities())
        _require_graph(new)
        if new.known != len(fitted.ids):
            raise UserError(
                "Build new nodes with known=classifier.ids_, or pass nothing for the fitted ones."
            )
        warn(fitted.warnings(new))
        return fitted.classify(new)

    def predict_table(self, new: Graph | None = None) -> pd.DataFrame:
        """The columns of data/predictions.csv, conformal sets among them."""
        fitted = self._fitted
        model = fitted.ensemble.classes, fitted.calibration
        if new is None:
            tables = list(known_tables(fitted.ids, self._scores, *model, self._parts))
            id_type = fitted.types.ids
        else:
            probabilities, ids, id_type = self._probabilities(new), new.ids, new.id_type
            if new.params.id in fitted.encoders.columns:  # a feature, which passed for an ID
                ids, id_type = row_numbers(len(new), new.known), "int64"
            tables = [prediction_table(ids, probabilities, *model)]
        table, types = pa.concat_tables(tables), {"id": id_type, "predicted": fitted.types.labels}
        schema = pa.schema(
            (field.name, types.get(field.name, field.type)) for field in table.schema
        )
        return table.cast(schema).to_pandas()

    @property
    def classes_(self) -> Array:
        """Sorted, and in the type that the labels came in."""
        return np.sort(self._typed_classes)

    @property
    def ids_(self) -> pa.Array:
        return self._fitted.ids.cast(self._fitted.types.ids)

    @property
    def _typed_classes(self) -> Array:
        classes = pa.array(self._fitted.ensemble.classes).cast(self._fitted.types.labels)
        return classes.to_numpy(zero_copy_only=False)

    @property
    def embeddings_(self) -> Array:
        """The last hidden layer [N, H]."""
        _ = self._fitted
        return self._scores.embeddings

    @property
    def metrics_(self) -> dict[str, Any]:
        """What metrics/test.json would hold."""
        fitted = self._fitted
        test, classes = self._parts["test"], fitted.ensemble.classes
        return evaluate(self._scores, fitted.calibration, test, classes)[0]

    def save(self, folder: str | Path) -> None:
        """Write the model, its encoders and its graph, laid out as a project's data/ folder.

        A save that fails leaves the folder's earlier model. Other files there stay.
        """
        folder, fitted = Path(folder), self._fitted
        if folder.is_file():
            raise UserError(f"{folder} is a file. Save to a new or empty folder.")
        finish_moves(folder)
        files = (path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir())
        if not (folder / _MARK).exists() and any(not str(f).startswith(SCRATCH) for f in files):
            raise UserError(f"{folder} holds other files. Save to a new or empty folder.")
        asked = {"recipe": self.recipe, "split": self.split, "coverage": self.coverage}
        with atomic_files(folder) as scratch:
            write_json(scratch / _MARK, asked | {"threshold": self.threshold} | self.settings)
            self._scores.save(scratch / layout.SCORES.name)
            for name, part in self._parts.items():
                part.save(scratch / layout.SPLIT.name, name)
            fitted.save(scratch)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open what `save` wrote, or a project that has run, or its data/ folder."""
        folder = Path(folder)
        if not (folder / _MARK).exists() and (root := project_of(folder)):
            return cls._from_project(root)
        if (folder / layout.MODEL).exists():
            folder /= layout.DATA
        with undisturbed(folder), whole(folder) as saved:
            settings = read_json(saved / _MARK) if (saved / _MARK).exists() else {}
            return cls(**settings)._restored(saved)

    @classmethod
    def _from_project(cls, root: Path) -> Self:
        """With the settings that trained the model, so that a later `fit` uses them too."""
        with one_run(root) as lock:
            used = defaultdict(dict, trained_params(lock))
            settings = used["normalize"] | used["model"] | used["train"] | used["calibrate"]
            return cls(split=used["split"], **settings)._restored(root / layout.DATA)

    def _restored(self, folder: Path) -> Self:
        self._predictor = Predictor.load(folder)
        self._scores = Predictions.load(folder / layout.SCORES.name)
        self._parts = {name: Examples.load(folder / layout.SPLIT.name, name) for name in PART_NAMES}
        return deepcopy(self)  # the arrays map their files, which may later be written over

    @property
    def _fitted(self) -> Predictor:
        if self._predictor is None:
            raise UserError("This NodeClassifier is not trained yet. Call fit(graph) first.")
        return self._predictor

    def _overridden(self, chosen: Settings) -> Settings:
        sections = (chosen.following(find_recipe(self.recipe)) if self.recipe else chosen).as_dict()
        homes = {key: keys for keys in sections.values() for key in keys}
        for key, value in self.settings.items():
            if key not in homes:
                raise UserError(f"{key} is not a setting. {suggest(key, homes)}")
            homes[key][key] = value
        return Settings.parse(sections)


def _require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise UserError(
            f"Give a Graph, not {type(graph).__name__}. Build one with Graph.from_frames(nodes, "
            "edges) or Graph.from_matrices, and for new nodes add known=classifier.ids_."
        )
