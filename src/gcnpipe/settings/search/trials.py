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
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.matrices import Matrix, load_matrix
from gcnpipe.data.normalize import Inputs, NormalizeParams
from gcnpipe.data.times import Times
from gcnpipe.pairs.context import PairContext
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.splits import NOTHING_TO_JUDGE
from gcnpipe.tasks.task import Task
from gcnpipe.training.fit import Watcher
from gcnpipe.training.job import Job
from gcnpipe.training.loop import Epoch
from gcnpipe.training.params import TrainParams


@dataclass(frozen=True)
class Trials:
    task: Task
    edges: EdgeList
    hidden_edges: Array
    features: Matrix
    train: Examples
    validation: Examples
    start: Settings  # the user's own, which the search has to beat
    sets: NodeSets | None = None
    by_time: bool = False
    pairs: PairContext | None = None  # for links
    seed_shift: int = 0
    _inputs: dict[NormalizeParams, Inputs] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not len(self.validation):
            raise UserError(NOTHING_TO_JUDGE)

    @classmethod
    def load(cls, start: Settings) -> Self:
        task = Task.load(layout.PREPARED)
        return cls(
            task,
            EdgeList.load(layout.PREPARED),
            load_hidden_edges(layout.SPLIT),
            load_matrix(layout.PREPARED / "features.npz"),
            Examples.load(layout.SPLIT, "train"),
            Examples.load(layout.SPLIT, "validation"),
            start,
            NodeSets.load(layout.TRAINED_SETS),
            by_time=Times.load(layout.PREPARED) is not None,
            pairs=PairContext.load(layout.DATA, task.links.relation) if task.links else None,
        )

    def problem(self, params: NormalizeParams) -> Problem:
        if params not in self._inputs:
            self._inputs.clear()
            self._inputs[params] = steps.normalize(
                self.edges, self.hidden_edges, self.features, params
            )
        if self.pairs:
            return self.pairs.problem(self._inputs[params])
        return steps.pose(self.task, self._inputs[params], self.train, self.validation)

    def job(self, settings: Settings) -> Job:
        return Job(self.problem(settings.normalize), settings.model, settings.train)

    def run(self, settings: Settings, watch: Watcher) -> list[Epoch]:
        problem = self.problem(settings.normalize)
        return steps.train(
            problem, settings.model, self._seeded(settings), watch=watch
        ).trained.curves

    def blended(self, finalists: list[Settings], watch: Watcher) -> list[float]:
        """Each GNN's validation score beside the start's other members. Higher is better."""
        names, start = [""] * self.features.shape[1], self.start
        graph = self.edges, self.hidden_edges, self.features, names
        around = (
            None
            if self.pairs
            else steps.context(self.task, *graph, self.train, start.context, self.sets)
        )
        scores = []
        for settings in finalists:
            problem = steps.surround(self.problem(settings.normalize), around)
            blend = steps.train(
                problem, settings.model, self._seeded(settings), start.blend, watch=watch
            )
            target, part = problem.target, problem.validation
            metric = blend.findings["metric"]
            score = target.measure(
                metric, part.targets, target.answer(blend.predictions, part.nodes)
            )
            scores.append(METRICS[metric].sign * score)
        return scores

    def _seeded(self, settings: Settings) -> TrainParams:
        return settings.train.replace(seed=(settings.train.seed + self.seed_shift) % 2**32)

    def resplit(self, seed: int) -> Self:
        """A new train/validation split of the same examples, with as many of each class in each.

        A split by time or of links stays as it is, and only the seeds of the runs change.
        """
        if self.by_time or self.pairs:
            return replace(self, seed_shift=seed + 1)
        known = self.train | self.validation
        strata = self.task.target.strata(known.targets)
        in_train = np.isin(known.nodes, self.train.nodes)
        shuffled = np.lexsort((np.random.default_rng(seed).random(len(known)), strata))
        in_train[shuffled] = in_train[np.argsort(strata, kind="stable")]
        return replace(self, train=known[in_train], validation=known[~in_train])
