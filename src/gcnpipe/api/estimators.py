"""The estimators. They take the same steps as the pipeline's stages."""

from collections import defaultdict
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from gcnpipe import steps
from gcnpipe.api.settings import Configurable
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, warn
from gcnpipe.core.files import SCRATCH, atomic_files, finish_moves, read_json, whole, write_json
from gcnpipe.data.arrays import Array
from gcnpipe.data.arrow import as_text
from gcnpipe.data.examples import load_split, save_split
from gcnpipe.data.graph import Graph
from gcnpipe.data.predictions import load_predictions
from gcnpipe.data.schema import PrepareParams
from gcnpipe.inputs.from_frames import as_table
from gcnpipe.inputs.updates import graph_of_edges
from gcnpipe.prediction.news import News, Which
from gcnpipe.prediction.output import known_tables
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.prediction.queue import queue_table
from gcnpipe.project.edits import old_data_notes
from gcnpipe.project.findings import findings
from gcnpipe.project.trained import one_run, project_of, trained_params, undisturbed
from gcnpipe.tasks.folds import summarize_folds
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.params import FoldsParams
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.splits import NO_SCORE
from gcnpipe.tasks.target import Answers
from gcnpipe.tasks.units import UNITS, Unit, unit_of

_MARK = "classifier.json"  # holds the settings, and tells a folder that `save` wrote from any other


class NotTrainedError(UserError, NotFittedError):
    pass


class NodeEstimator(Configurable):
    """Predicts for every node of a graph, and for nodes that join it later."""

    tasks: ClassVar[tuple[str, ...]]
    unit: ClassVar[str] = "node"

    def fit(self, graph: Graph, y: None = None) -> Self:
        """Train on one part of the graph's labels, stop on a second, and keep a third for
        `metrics_`. `notes_` then says what was guessed and chosen.
        """
        if y is not None:
            raise UserError("The labels belong in the graph: build it with label= or labels=.")
        calibrate, choices = self._calibrate_params(), self._choose(graph)
        prepared = choices.prepared
        warn([] if len(choices.split["test"]) else [NO_SCORE])
        fitted = steps.fit(choices, self._overriding(choices.settings), calibrate)
        warn(filter(None, [fitted.target.shortfall]))
        self._predictor = Predictor.of(prepared, fitted.scorer, fitted.target)
        self._predictions, self._split = fitted.predictions, choices.split
        self._delivered = self._predictor.delivered(self._predictions)
        self.notes_ = findings(choices)
        return self

    def cross_validate(self, graph: Graph, folds: int = 10) -> dict[str, Any]:
        """What metrics/folds.json would hold. The estimator itself stays as it is."""
        count, choices = FoldsParams.parse({"count": folds}).count, self._choose(graph)
        settings = self._overriding(choices.settings)
        return summarize_folds(
            [*steps.fit_folds(choices, settings, self._calibrate_params(), count)]
        )

    def _choose(self, graph: Graph) -> steps.Choices:
        _require_graph(graph)
        self._require_unit(unit_of(graph), "The graph is labelled")
        choices = steps.choose(graph, self.tasks, **self._given().get("split", {}))
        warn(choices.prepared.labelled.warnings + choices.prepared.warnings)
        return choices

    def _require_unit(self, unit: Unit, subject: str) -> None:
        if unit.name != self.unit:
            other = type(self).__name__.replace(self.unit.title(), unit.name.title())
            raise UserError(f"{subject} for {unit.plural}. Use {other}.")

    def predict(self, new: Graph | None = None) -> Array:
        """For every node of the fitted graph, or for `new` nodes.

        Build `new` with `Graph.from_frames(nodes, edges, known=estimator.ids_)`.
        """
        fitted = self._fitted
        return fitted.target.as_labels(self._answers(new).predicted, fitted.types.labels)

    def predict_table(
        self, new: Graph | None = None, nodes: Which | None = None, labels: pd.Series | None = None
    ) -> pd.DataFrame:
        """The columns of data/predictions.csv.

        For `new`, it scores the `given` rows or, if there are none, the nodes `affected`. `nodes`
        may ask for either, or for `all`. `labels`, indexed by ID, have become known since the fit.
        """
        fitted = self._fitted
        if new is None and labels is None:
            found = fitted.subjects, fitted.target, self._delivered, self._split, fitted.known
            table = pa.concat_tables(known_tables(fitted.ids, *found))
        else:
            news, scored = self._scored(new, nodes, labels)
            table = news.table(scored, news.answers(scored))
            if new is not None and new.params.id in fitted.encoders.columns:  # it is a feature
                table = table.set_column(0, "id", pa.array(scored))
        return self._typed(table, ["predicted", "label"])

    def queue(
        self, new: Graph | None = None, nodes: Which | None = None, labels: pd.Series | None = None
    ) -> pd.DataFrame:
        """The columns of data/queue.csv: those of the same nodes that have no label, ranked."""
        fitted = self._fitted
        if new is None and labels is None:
            waiting = fitted.subjects[~np.isin(fitted.subjects, fitted.known.nodes)]
            answers = fitted.target.answer(self._delivered, waiting)
            return self._typed(queue_table(fitted.ids.take(waiting), fitted.target, answers), [])
        news, scored = self._scored(new, nodes, labels)
        return self._typed(news.queue(scored, news.answers(scored)), [])

    def _scored(
        self, new: Graph | None, nodes: Which | None, labels: pd.Series | None
    ) -> tuple[News, Array]:
        news = self._news(new, labels)
        if nodes is None:
            nodes = "all" if new is None else "given" if len(news.nodes("given")) else "affected"
        return news, news.nodes(nodes)

    def _typed(self, table: pa.Table, answers: list[str]) -> pd.DataFrame:
        """With IDs and labels in the types that they came in. New IDs that do not fit stay text."""
        fitted = self._fitted
        types = dict.fromkeys(answers, fitted.target.cell_type(fitted.types.labels))
        with suppress(pa.ArrowInvalid):
            if as_text(table["id"].cast(fitted.types.ids)).equals(as_text(table["id"])):
                types["id"] = fitted.types.ids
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
    def embeddings_(self) -> Array:
        """The last hidden layer [N, H]."""
        subjects = self._fitted.subjects
        return self._predictions.embeddings[subjects]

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
        with undisturbed(folder), whole(folder) as saved:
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
        self._predictor = Predictor.load(folder)
        if (task := self._predictor.target.task) not in self.tasks:
            raise UserError(
                f"{folder} holds a {task} model, which {type(self).__name__} is not for."
            )
        is_many = self._predictor.trained.inputs.owners is not None
        self._require_unit(UNITS["graph" if is_many else "node"], f"{folder} holds a model")
        self._predictions = load_predictions(folder)
        self._split = load_split(folder / layout.SPLIT.name)
        self._delivered = self._predictor.delivered(self._predictions)
        return deepcopy(self)  # the arrays map their files, which may later be written over

    def __sklearn_is_fitted__(self) -> bool:
        return "_predictor" in vars(self)

    @property
    def _fitted(self) -> Predictor:
        if not self.__sklearn_is_fitted__():
            name = type(self).__name__
            raise NotTrainedError(f"This {name} is not trained yet. Call fit(graph) first.")
        return self._predictor

    def _answers(self, new: Graph | None) -> Answers:
        fitted = self._fitted
        if new is None:
            return fitted.target.answer(self._delivered, fitted.subjects)
        news = self._news(new)
        return news.answers(news.nodes("given"))

    def _news(self, new: Graph | None, labels: pd.Series | None = None) -> News:
        fitted = self._fitted
        new = graph_of_edges(None, PrepareParams(), fitted.ids) if new is None else new
        _require_graph(new)
        if new.known != len(fitted.ids):
            raise UserError(
                "Build new nodes with known=estimator.ids_, or pass nothing for the fitted ones."
            )
        if fitted.later:  # `ids_` are in the data's order, and the model's nodes in that of time
            numbers = np.append(fitted.file_order, new.known + np.arange(len(new))).astype(np.int32)
            new = replace(new, edges=numbers[new.edges], row_nodes=numbers[new.nodes])
        warn(fitted.warnings(new))
        news = News.of(fitted, new)
        if labels is not None:
            table = as_table(pd.DataFrame(labels).rename_axis("id"), "labels")
            news, lines = news.with_labels(table, PrepareParams(id="id", label=table.names[1:]))
            warn(lines)
        return news


class NodeClassifier(ClassifierMixin, NodeEstimator):
    """One class for each node, or several labels. With several, `predict` gives [n, L] of 0 and 1.

    >>> classifier = NodeClassifier(kind="sage", hidden=128).fit(graph)
    """

    tasks = ("classification", "multilabel")

    def predict_proba(self, new: Graph | None = None) -> Array:
        """Calibrated probabilities [n, C], in the order of `classes_`."""
        return self._answers(new).values[:, self._classes()[1]]

    @property
    def classes_(self) -> Array:
        """Sorted, in the type that the labels came in. Label columns keep their own order."""
        names, order = self._classes()
        return names[order]

    def _classes(self) -> tuple[Array, Array]:
        target = self._fitted.target
        assert isinstance(target, NamedTarget)
        return target.typed_names(self._fitted.types.labels)


class NodeRegressor(RegressorMixin, NodeEstimator):
    """A number for each node.

    >>> prices = NodeRegressor().fit(graph).predict()
    """

    tasks = ("regression",)

    def predict_interval(self, new: Graph | None = None) -> Array:
        """[n, 2] the ends of intervals that hold the true number for the share `coverage`."""
        target = self._fitted.target
        assert isinstance(target, Quantity)
        return np.column_stack(target.bounds(self._answers(new)))


class GraphClassifier(NodeClassifier):
    """A class, or several labels, for each of many small graphs.

    >>> GraphClassifier().fit(Graph.from_frames(atoms, bonds, graphs=molecules, label="toxic"))
    """

    unit = "graph"


class GraphRegressor(NodeRegressor):
    """A number for each of many small graphs."""

    unit = "graph"


def _require_graph(graph: object) -> None:
    if not isinstance(graph, Graph):
        raise UserError(
            f"Give a Graph, not {type(graph).__name__}. Build one with Graph.from_frames(nodes, "
            "edges) or Graph.from_matrices, and for new nodes add known=estimator.ids_."
        )
