"""A day's news for a trained model: new rows, edges and labels, and the nodes that they affect."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError, some, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.data.update import Update
from gcnpipe.inputs.table import Table
from gcnpipe.inputs.updates import label_columns, refuse_respelt
from gcnpipe.prediction.output import answer_table, label_cells
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.prediction.queue import queue_table
from gcnpipe.prediction.scorer import Scorer
from gcnpipe.tasks.target import Answers
from gcnpipe.tasks.task import read_new_labels

# A node that is not predicted for passes news on to its neighbours if it has at most so many.
MOST_SHARING = 20

Which = Literal["given", "affected", "all"]


@dataclass(frozen=True)
class News:
    predictor: Predictor
    update: Update
    given: Array  # the nodes whose rows came with it, in their order
    labels: Examples  # that have become known

    @classmethod
    def of(cls, predictor: Predictor, new: Graph) -> Self:
        if new.is_many != (predictor.trained.inputs.owners is not None):
            raise UserError("Whole graphs and their model go together. Give or leave out graphs=.")
        update = predictor.encode(new)
        if not new.is_many:
            refuse_respelt(update.ids, predictor.ids)
        return cls(predictor, update, new.nodes, predictor.known[:0])

    def with_labels(self, table: Table, params: PrepareParams) -> tuple[Self, list[str]]:
        """With this table's labels as evidence, and lines on those that are odd."""
        target, known = self.predictor.target, self.predictor.known
        ids, nodes, cells = label_columns(table, params, self.ids)
        found = read_new_labels(cells, params, target)
        ids, nodes = ids.take(found.nodes), nodes[found.nodes]
        usable = (nodes >= 0) & (self.scorer.sets[nodes] == 0)
        if len(nodes) and not usable.any():
            raise UserError(f"{table.name} names no node of the graph. Spell IDs as in training.")
        lines = []
        if unknown := ids.filter(~usable).to_pylist():
            lines.append(f"Labels left out, as they are of unknown nodes: {some(unknown)}")

        given = Examples(nodes, found.targets)[usable]
        labels = given[np.unique(given.nodes, return_index=True)[1]]
        if len(clashes := labels.contradicted(given)):
            name = self.ids[int(clashes[0])].as_py()
            raise UserError(f"{table.name} gives {name!r} two different labels. Keep one.")
        if overturned := self.ids.take(known.contradicted(labels)).to_pylist():
            lines.append(f"Labels that replace the project's, for this scoring: {some(overturned)}")
        return replace(self, labels=self.labels.revised(labels)), lines

    @cached_property
    def scorer(self) -> Scorer:
        return self.predictor.latest.after(self.update).learning(self.labels)

    @cached_property
    def ids(self) -> pa.Array:
        return pa.concat_arrays([self.predictor.ids, self.update.ids.cast(self.predictor.ids.type)])

    def nodes(self, which: Which) -> Array:
        """The subjects that came with it first, then any others that are asked for."""
        is_subject = self.scorer.sets == 0
        given = self.given[is_subject[self.given]]
        if which not in get_args(Which):
            raise UserError(f"nodes cannot be {which!r}. {suggest(which, get_args(Which))}")
        if which == "given":
            return given
        others = self.predictor.subjects if which == "all" else self._affected(is_subject)
        return np.concatenate([given, others[~np.isin(others, given)]])

    def _affected(self, is_subject: Array) -> Array:
        """The ends of new edges, and the neighbours of a changed row or a new label.

        Among several tables, news of a device or a merchant goes on to the nearest subjects,
        unless it has so many that one more edge hardly tells.
        """
        changed = np.union1d(self.given[self.given < len(self.predictor.ids)], self.labels.nodes)
        cut = self.predictor.latest.edges.pairs[self.update.removed]
        ends = np.union1d(self.update.edges.pairs, cut)
        reached = front = np.union1d(ends, self.scorer.neighbours(changed))
        for _ in range(self.scorer.sets.max()):
            front = front[~is_subject[front]]
            front = front[np.isin(front, changed) | (self.scorer.degrees(front) <= MOST_SHARING)]
            front = np.setdiff1d(self.scorer.neighbours(front), reached)
            reached = np.union1d(reached, front)
            if is_subject[front].any():
                break
        return reached[is_subject[reached]]

    def answers(self, nodes: Array) -> Answers:
        target = self.predictor.target
        if not len(nodes):
            return target.decide(np.empty((0, target.width), np.float32))
        return target.answer(self.scorer.predict(nodes))

    def table(self, nodes: Array, answers: Answers) -> pa.Table:
        """With the columns of data/predictions.csv. `split` says whether a node is new."""
        parts = np.where(nodes < len(self.predictor.ids), "known", "new")
        target, labels = self.predictor.target, self.scorer.known
        return answer_table(
            self.ids.take(nodes),
            target,
            answers,
            pa.array(parts, pa.string()),
            label_cells(target, labels, nodes),
        )

    def queue(self, nodes: Array, answers: Answers) -> pa.Table:
        """Those of the nodes that have no label, ranked."""
        unlabelled = ~np.isin(nodes, self.scorer.known.nodes)
        return queue_table(
            self.ids.take(nodes[unlabelled]), self.predictor.target, answers[unlabelled]
        )
