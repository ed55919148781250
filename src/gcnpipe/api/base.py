"""What all estimators share: their IDs, their metrics, and saving and loading."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.exceptions import NotFittedError

from gcnpipe import steps
from gcnpipe.api.settings import Configurable
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, warn
from gcnpipe.core.files import SCRATCH, atomic_files, committed, finish_moves, read_json, write_json
from gcnpipe.data.arrow import as_text
from gcnpipe.data.examples import Split, load_split, save_split
from gcnpipe.data.graph import Graph
from gcnpipe.data.predictions import Predictions, load_predictions
from gcnpipe.models.gnn import GNNModel
from gcnpipe.prediction.stored import Stored
from gcnpipe.project.edits import old_data_notes
from gcnpipe.project.trained import one_run, project_of, trained_params, undisturbed
from gcnpipe.tasks.units import UNITS, Unit

_MARK = "classifier.json"  # holds the settings, and tells a folder that `save` wrote from any other


class NotTrainedError(UserError, NotFittedError):
    pass


class Estimator[T: Stored[Any]](Configurable):
    unit: ClassVar[str] = "node"

    _predictor: T
    _predictions: Predictions
    _split: Split

    def _require_unit(self, unit: Unit, subject: str) -> None:
        if unit.name != self.unit:
            kind = "Regressor" if "Regressor" in type(self).__name__ else "Classifier"
            other = "LinkPredictor" if unit.is_pair else unit.name.title() + kind
            raise UserError(f"{subject} for {unit.plural}. Use {other}.")

    def _typed(
        self, table: pa.Table, answers: list[str], ids: Sequence[str] = ("id",)
    ) -> pd.DataFrame:
        """With IDs and labels in the types that they came in. New IDs that do not fit stay text."""
        fitted = self._fitted
        types = dict.fromkeys(answers, fitted.target.cell_type(fitted.types.labels))
        for name in ids:
            with suppress(pa.ArrowInvalid):
                if as_text(table[name].cast(fitted.types.ids)).equals(as_text(table[name])):
                    types[name] = fitted.types.ids
        schema = pa.schema((f.name, types.get(f.name, f.type)) for f in table.schema)
        return table.cast(schema).to_pandas()

    @property
    def tables_(self) -> dict[str, Any]:
        """How several tables link up, as `prepare.tables` has it. Empty with one table of nodes."""
        return self._fitted.types.tables or {}

    @property
    def ids_(self) -> pa.Array:
        """Every fitted node's ID, in the type that the IDs came in.

        Among several tables they are text, and other tables' follow those that are predicted for.
        """
        fitted = self._fitted
        return fitted.ids.take(fitted.file_order).cast(
            "string" if fitted.node_sets else fitted.types.ids
        )

    @property
    def metrics_(self) -> dict[str, Any]:
        """What metrics/test.json would hold."""
        return steps.evaluate(self._fitted.target, self._predictions, self._split["test"])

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
        with atomic_files(folder) as scratch:
            write_json(scratch / _MARK, self._given())
            self._predictions.save(scratch / layout.SCORES.name)
            save_split(scratch / layout.SPLIT.name, self._split)
            fitted.save(scratch)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """Open what `save` wrote, or a project that has run, or its data/ folder."""
        folder = Path(folder)
        if not (folder / _MARK).exists() and (root := project_of(folder)):
            warn(old_data_notes(root))
            return cls._from_project(root)
        if (folder / layout.MODEL).exists():
            folder /= layout.DATA
        with undisturbed(folder), committed(folder) as saved:
            settings = read_json(saved / _MARK) if (saved / _MARK).exists() else {}
            return cls(**settings)._restored(saved)

    @classmethod
    def _from_project(cls, root: Path) -> Self:
        """With the settings that trained the model, so that a later `fit` uses them too."""
        with one_run(root) as lock:
            used = defaultdict(dict, trained_params(lock))
            settings = used["normalize"] | used["model"] | used["train"] | used["calibrate"]
            settings |= {"members": []} | used["context"] | used["blend"]
            return cls(split=used["split"], **settings)._restored(root / layout.DATA)

    def _restored(self, folder: Path) -> Self:
        self._require_unit(
            UNITS[GNNModel.load(folder / layout.MODEL.name).runs[0].unit], f"{folder} holds a model"
        )
        self._predictions = load_predictions(folder)
        self._split = load_split(folder / layout.SPLIT.name)
        self._restore(folder)
        return deepcopy(self)  # the arrays map their files, which may later be written over

    def _restore(self, folder: Path) -> None:
        raise NotImplementedError

    def __sklearn_is_fitted__(self) -> bool:
        return "_predictor" in vars(self)

    @property
    def _fitted(self) -> T:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise NotTrainedError(f"This {name} is not trained yet. Call fit(graph) first.")
        return self._predictor

    def _checked(self, new: Graph) -> Graph:
        """News for the fitted graph, with its nodes numbered as the model has them."""
        fitted = self._fitted
        require_graph(new)
        if new.known != len(fitted.ids):
            raise UserError(
                "Build new nodes with known=estimator.ids_, or pass nothing for the fitted ones."
            )
        if fitted.later:  # `ids_` are in the data's order, and the model's nodes in that of time
            numbers = np.append(fitted.file_order, new.known + np.arange(len(new))).astype(np.int32)
            new = replace(new, edges=numbers[new.edges], row_nodes=numbers[new.nodes])
        warn(fitted.warnings(new))
        return new


def require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise UserError(
            f"Give a Graph, not {type(graph).__name__}. Build one with Graph.from_frames(nodes, "
            "edges) or Graph.from_matrices, and for new nodes add known=estimator.ids_."
        )
