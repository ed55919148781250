"""What a search sees of a graph. No test label is among it."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList, load_hidden_edges
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix, load_matrix
from gcnpipe.data.normalize import Inputs, NormalizeParams
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.splits import NOTHING_TO_JUDGE
from gcnpipe.tasks.task import Task
from gcnpipe.training.fit import Watcher
from gcnpipe.training.job import Job
from gcnpipe.training.loop import Epoch


@dataclass(frozen=True)
class Trials:
    task: Task
    edges: EdgeList
    hidden_edges: Array
    features: Matrix
    train: Examples
    validation: Examples
    start: Settings  # the user's own, which the search has to beat
    _inputs: dict[NormalizeParams, Inputs] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not len(self.validation):
            raise UserError(NOTHING_TO_JUDGE)

    @classmethod
    def load(cls, start: Settings) -> Self:
        return cls(
            Task.load(layout.PREPARED),
            EdgeList.load(layout.PREPARED),
            load_hidden_edges(layout.SPLIT),
            load_matrix(layout.PREPARED / "features.npz"),
            Examples.load(layout.SPLIT, "train"),
            Examples.load(layout.SPLIT, "validation"),
            start,
        )

    def problem(self, params: NormalizeParams) -> Problem:
        if params not in self._inputs:
            self._inputs.clear()
            self._inputs[params] = steps.normalize(
                self.edges, self.hidden_edges, self.features, params
            )
        return steps.pose(self.task, self._inputs[params], self.train, self.validation)

    def job(self, settings: Settings) -> Job:
        return Job(self.problem(settings.normalize), settings.model, settings.train)

    def run(self, settings: Settings, watch: Watcher) -> list[Epoch]:
        problem = self.problem(settings.normalize)
        return steps.train(problem, settings.model, settings.train, watch=watch).trained.curves

    def blended(self, finalists: list[Settings], watch: Watcher) -> list[float]:
        """Each GNN's validation score beside the start's other members. Higher is better."""
        names, start = [""] * self.features.shape[1], self.start
        graph = self.edges, self.hidden_edges, self.features, names
        surroundings = steps.context(self.task, *graph, self.train, start.context)
        scores = []
        for settings in finalists:
            problem = steps.surround(self.problem(settings.normalize), surroundings)
            blend = steps.train(problem, settings.model, settings.train, start.blend, watch=watch)
            target, part = problem.target, problem.validation
            metric = blend.findings["metric"]
            score = target.measure(
                metric, part.targets, target.answer(blend.predictions, part.nodes)
            )
            scores.append(METRICS[metric].sign * score)
        return scores

    def resplit(self, seed: int) -> Self:
        """A new train/validation split of the same examples, with as many of each class in each."""
        known = self.train | self.validation
        strata = self.task.target.strata(known.targets)
        in_train = np.isin(known.nodes, self.train.nodes)
        shuffled = np.lexsort((np.random.default_rng(seed).random(len(known)), strata))
        in_train[shuffled] = in_train[np.argsort(strata, kind="stable")]
        return replace(self, train=known[in_train], validation=known[~in_train])
