"""A stored model of nodes or whole graphs, and the predictions that it delivers."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from gcnpipe.core import layout
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.scorer import Scorer
from gcnpipe.prediction.stored import Stored
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import load_target


@dataclass(frozen=True)
class Predictor(Stored[Scorer]):
    @classmethod
    def _load_trained(cls, folder: Path, known: Examples) -> tuple[Scorer, Target]:
        trained = Scorer.load(folder, known)
        return trained, load_target(folder / layout.CALIBRATION.name, trained.model.gnn.target)

    def _save_trained(self, folder: Path) -> None:
        trained = self.trained
        trained.edges.save(folder / layout.PREPARED.name)
        if trained.surroundings:
            trained.surroundings.save(folder / layout.CONTEXT.name)

    @property
    def edges(self) -> EdgeList:
        return self.latest.edges

    @cached_property
    def latest(self) -> Scorer:
        """On all the data. Later nodes that have a label hear only the earlier labels."""
        if self.later is None:
            return self.trained
        scorer, known = self.trained.after(self.later), self.known
        return replace(scorer, known=known, labelled=known.nodes, judged_with=self.trained.known)

    @property
    def subjects(self) -> Array:
        """The nodes that are predicted for, in the order of the data's rows."""
        return self.file_order[self.latest.sets[self.file_order] == 0]

    def scorer_of(self, node: int) -> Scorer:
        """The one whose answer for this node is delivered."""
        return self.trained if node in self.trained.labelled else self.latest

    def context_rows(self, nodes: Array) -> Array:
        """[n, K] those that the delivered predictions were made from."""
        assert self.trained.surroundings is not None
        stored = self.trained.surroundings.context.columns
        judged = np.isin(nodes, self.trained.labelled)
        rows = np.empty((len(nodes), stored.shape[1]), np.float32)
        others, places = np.unique(nodes[~judged], return_inverse=True)
        rows[judged] = stored[nodes[judged]]
        rows[~judged] = self.latest.context_rows(others)[places]
        return rows

    def delivered(self, predictions: Predictions, nodes: Array | None = None) -> Predictions:
        """Every node's predictions, with all the data and labels as evidence for the unlabelled.

        A labelled node keeps the prediction that it was scored on. Given some `nodes`, only
        theirs are renewed.
        """
        nodes = np.setdiff1d(self.subjects if nodes is None else nodes, self.known.nodes)
        scorer = self.latest
        if not len(nodes) or not (self.later or scorer.surroundings):
            return predictions
        outputs = predictions.outputs.copy()
        if self.later or scorer.surroundings is None:
            outputs[:, nodes] = scorer.predict(nodes).outputs
        else:  # the GNNs read no label, and need not run again
            before = replace(scorer.inputs, context=scorer.surroundings.context)
            now = before.with_columns(scorer.neighbourhoods_of(nodes[0]).columns(nodes))
            outputs[0, nodes] -= scorer.model.of_members(before, nodes, by_row=True)
            outputs[0, nodes] += scorer.model.of_members(now, np.arange(len(nodes)), by_row=True)
        return Predictions(outputs, predictions.embeddings)
