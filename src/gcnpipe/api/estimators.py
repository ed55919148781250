"""The estimators for nodes and whole graphs. They take the same steps as the pipeline's stages."""

from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.base import ClassifierMixin, RegressorMixin

from gcnpipe import steps
from gcnpipe.api.base import Estimator, require_graph
from gcnpipe.core.errors import UserError, warn
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.from_frames import as_table
from gcnpipe.inputs.updates import graph_of_edges
from gcnpipe.prediction.news import News, Which
from gcnpipe.prediction.output import known_tables
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.prediction.queue import known_queue
from gcnpipe.project.findings import findings
from gcnpipe.tasks.folds import summarize_folds
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.params import FoldsParams
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.splits import NO_SCORE
from gcnpipe.tasks.target import Answers
from gcnpipe.tasks.task import NO_LABELS
from gcnpipe.tasks.units import unit_of


class NodeEstimator(Estimator[Predictor]):
    """Predicts for every node of a graph, and for nodes that join it later."""

    tasks: ClassVar[tuple[str, ...]]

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
        if not (count := FoldsParams.parse({"count": folds}).count):
            raise UserError("folds cannot be 0. Give two or more.")
        choices = self._choose(graph)
        settings = self._overriding(choices.settings)
        return summarize_folds(
            [*steps.fit_folds(choices, settings, self._calibrate_params(), count)]
        )

    def _choose(self, graph: Graph) -> steps.Choices:
        require_graph(graph)
        if graph.label_columns is None:
            raise UserError(NO_LABELS)
        self._require_unit(unit_of(graph), "The graph is labelled")
        choices = steps.choose(graph, self.tasks, **self._split_options())
        warn(choices.prepared.labelled.warnings + choices.prepared.warnings)
        return choices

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
        if _asks_for_the_fitted(new, nodes, labels):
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
        if _asks_for_the_fitted(new, nodes, labels):
            found = fitted.subjects, fitted.target, self._delivered, fitted.known
            return self._typed(known_queue(fitted.ids, *found), [])
        news, scored = self._scored(new, nodes, labels)
        return self._typed(news.queue(scored, news.answers(scored)), [])

    def _scored(
        self, new: Graph | None, nodes: Which | None, labels: pd.Series | None
    ) -> tuple[News, Array]:
        news = self._news(new, labels)
        if nodes is None:
            nodes = "all" if new is None else "given" if len(news.nodes("given")) else "affected"
        return news, news.nodes(nodes)

    @property
    def embeddings_(self) -> Array:
        """The last hidden layer [N, H]."""
        subjects = self._fitted.subjects
        return self._predictions.embeddings[subjects]

    def _restore(self, folder: Path) -> None:
        self._predictor = Predictor.load(folder)
        if (task := self._predictor.target.task) not in self.tasks:
            raise UserError(
                f"{folder} holds a {task} model, which {type(self).__name__} is not for."
            )
        self._delivered = self._predictor.delivered(self._predictions)

    def _answers(self, new: Graph | None) -> Answers:
        fitted = self._fitted
        if new is None:
            return fitted.target.answer(self._delivered, fitted.subjects)
        news = self._news(new)
        return news.answers(news.nodes("given"))

    def _news(self, new: Graph | None, labels: pd.Series | None = None) -> News:
        fitted = self._fitted
        new = graph_of_edges(None, PrepareParams(), fitted.ids) if new is None else new
        news = News.of(fitted, self._checked(new))
        if labels is not None:
            table = as_table(pd.DataFrame(labels).rename_axis("id"), "labels")
            markers = fitted.types.unlabelled or []
            params = PrepareParams(id="id", label=table.names[1:], unlabelled=markers)
            news, lines = news.with_labels(table, params)
            warn(lines)
        return news


def _asks_for_the_fitted(new: Graph | None, nodes: Which | None, labels: pd.Series | None) -> bool:
    is_update = new is not None or labels is not None
    if not is_update and nodes not in (None, "all"):
        raise UserError(f"nodes={nodes!r} needs an update. Give new= or labels=, or leave it out.")
    return not is_update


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
