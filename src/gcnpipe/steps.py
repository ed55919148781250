"""The run from a graph to a judged model, step by step. A stage is: load, one step, save.

    prepare → split → normalize, context → train → advance, calibrate → evaluate

The Python API, `init`, `tune` and the benchmarks take the same steps in memory. For links, a few of
them are those of `gcnpipe.pairs.steps`.
"""

from __future__ import annotations  # or the dataclasses would load all that they name

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from gcnpipe.context.params import ContextParams
from gcnpipe.context.surroundings import Surroundings
from gcnpipe.core.errors import UserError
from gcnpipe.core.progress import progress
from gcnpipe.data import normalize as matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.graph import Graph
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs, NormalizeParams
from gcnpipe.data.predictions import Predictions
from gcnpipe.data.times import Times
from gcnpipe.data.update import Update
from gcnpipe.features.prepare import encode_features, encode_over_time
from gcnpipe.features.prepared import Prepared
from gcnpipe.features.time_columns import with_times
from gcnpipe.features.timeline import Timeline, time_columns
from gcnpipe.models.blend import Blend
from gcnpipe.models.gnn import GNNModel
from gcnpipe.models.params import BlendParams
from gcnpipe.nn.params import ModelParams
from gcnpipe.prediction.scorer import Scorer
from gcnpipe.settings.defaults import auto_settings, auto_strategy, for_whole_graphs
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.folds import make_folds
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.scores import full_scores
from gcnpipe.tasks.splits import SplitParams, choose_cutoffs, parts_by_time, split_nodes
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import TARGETS, Task, read_labels
from gcnpipe.tasks.units import unit_of
from gcnpipe.training.params import TrainParams


def prepare(graph: Graph, test_from: str | float | None = None) -> Prepared:
    """Read the labels, and encode the features. Nothing from `test_from` on fits an encoder."""
    labelled = read_labels(graph)
    if test_from is None:
        return encode_features(graph, labelled)
    return encode_over_time(Timeline.of(graph).cut(graph, test_from), labelled)


def split(
    task: Task,
    examples: Examples,
    ids: pa.Array,
    given: Array | None,
    params: SplitParams,
    times: Times | None = None,
) -> tuple[Split, Array]:
    """The train, validation and test examples, and the edges that training may not see."""
    given = parts_by_time(times, params) if times else given
    parts = split_nodes(examples, task.target.strata(examples.targets), ids, given, params)
    return parts, np.empty(0, np.int64)  # an edge holds no label


def normalize(edges: EdgeList, hidden: Array, features: Matrix, params: NormalizeParams) -> Inputs:
    """Â from the edges that training may see, and the scaled features X."""
    visible, owners = edges.without(hidden).within_graphs(features.shape[0])
    return replace(
        matrices.normalize(visible.pairs, visible.weights, features, params), owners=owners
    )


def context(
    task: Task,
    edges: EdgeList,
    hidden: Array,
    features: Matrix,
    names: list[str],
    train: Examples,
    params: ContextParams,
    sets: NodeSets | None = None,
) -> Surroundings | None:
    """What the neighbourhood says about each node, with the training labels as evidence."""
    if not params.evidence:
        return None
    target = task.target.fit(train, train)
    return Surroundings.fit(edges.without(hidden), features, names, target, train, params, sets)


def pose(task: Task, inputs: Inputs, train: Examples, validation: Examples) -> Problem:
    """What a model is to learn, and from what."""
    return Problem(inputs, train, validation, task.target.fit(train, validation))


def surround(problem: Problem, surroundings: Surroundings | None) -> Problem:
    if surroundings is None:
        return problem
    return replace(problem, inputs=replace(problem.inputs, context=surroundings.context))


def train(
    problem: Problem,
    model: ModelParams,
    params: TrainParams,
    blend: BlendParams | None = None,
    **options: Any,
) -> Blend:
    """Fit the GNN and any models beside it. `options` are those of `GNNModel.fit`."""
    if not problem.is_validated:
        if blend and blend.members:
            raise UserError(
                "A blend is weighed on validation labels, and split.strategy none holds none out. "
                "Set blend.members to []."
            )
        problem = replace(problem, validation=problem.train)  # only to choose the epoch to keep
    return Blend(GNNModel(model, params), blend or BlendParams()).fit(problem, **options)


def advance(trained: Scorer, later: Update) -> Predictions:
    """For the nodes after the validation period, as `gcnpipe predict` would score them."""
    scorer, rows = trained.after(later), np.flatnonzero(later.sets == 0)
    if not len(rows):  # the shapes must still be right
        return scorer.predict(np.zeros(1, int)).spread_over(rows, len(later.sets))
    return scorer.predict(trained.size + rows).spread_over(rows, len(later.sets))


def calibrate(
    task: Task,
    predictions: Predictions,
    train: Examples,
    validation: Examples,
    objective: Objective,
    params: CalibrateParams,
) -> Target:
    """The target, now able to turn this model's outputs into honest answers."""
    target = task.target.fit(train, validation)
    return target.calibrate(predictions, train, validation, objective, params)


def evaluate(target: Target, predictions: Predictions, test: Examples) -> dict[str, Any]:
    """What metrics/test.json holds."""
    return full_scores(target, predictions, test)


def cross_validate(
    task: Task,
    folds: Iterable[Split],
    inputs: Inputs,
    surround_with: Callable[[Examples], Surroundings | None],
    settings: Settings,
    params: CalibrateParams,
    **options: Any,
) -> Iterator[dict[str, float]]:
    """Each fold's test scores, from a model that is trained and calibrated without that fold."""
    for fold in progress(folds, "folds", unit="fold"):
        seen, test = (fold["train"], fold["validation"]), fold["test"]
        problem = surround(pose(task, inputs, *seen), surround_with(fold["train"]))
        found = train(
            problem, settings.model, settings.train, settings.blend, **options
        ).predictions
        target = calibrate(task, found, *seen, settings.train.objective, params)
        yield target.score(test.targets, target.answer(found, test.nodes))


# The same steps, in memory.


@dataclass(frozen=True)
class Choices:
    """A graph after `prepare` and `split`, with the settings that suit it."""

    prepared: Prepared
    split_params: SplitParams
    split: Split
    hidden_edges: Array
    settings: Settings

    def problem(self, params: NormalizeParams) -> Problem:
        prepared = self.prepared
        inputs = normalize(prepared.edges, self.hidden_edges, prepared.features, params)
        return pose(prepared.task, inputs, self.split["train"], self.split["validation"])


def choose(graph: Graph, tasks: Collection[str] = TARGETS, **split_options: Any) -> Choices:
    """Every guess of `gcnpipe init` and the estimators. The split comes before the features here,
    so that no column is left out, and no setting chosen, because of a test label.
    """
    labelled = read_labels(graph, tasks)
    task, examples = Task(labelled.target, unit_of(graph)), labelled.examples
    if split_options.get("strategy", "time") == "time" and task.unit.has_time:
        graph = with_times(replace(graph, params=labelled.params), examples)
        labelled = replace(labelled, params=graph.params)
    if split_options.get("strategy", "time" if any(time_columns(graph)) else "") == "time":
        timeline = Timeline.of(graph)
        cutoffs = choose_cutoffs(timeline.nodes, examples.nodes, split_options)
        params = SplitParams.parse(split_options | cutoffs | {"strategy": "time"})
        cut = timeline.cut(graph, cutoffs["test_from"])
        parts, hidden = split(task, cut.renumbered(examples), graph.ids, None, params, cut.times)
        prepared = encode_over_time(cut, labelled, seen=parts["train"] | parts["validation"])
    else:
        strategy = auto_strategy(graph.parts, examples, task.target)
        params = SplitParams.parse({"strategy": strategy} | task.unit.split_options | split_options)
        parts, hidden = split(task, examples, graph.ids, graph.parts, params)
        prepared = encode_features(graph, labelled, seen=parts["train"] | parts["validation"])
    seen = parts["train"], parts["validation"]
    sizes = prepared.features, len(prepared.edges.pairs)
    settings = auto_settings(*sizes, task.target, *seen, linked=graph.linked is not None)
    if graph.is_many:
        settings = for_whole_graphs(settings, len(examples))
    if prepared.later:  # later nodes have no position, and a model that leans on it fails them
        settings = replace(settings, context=settings.context.replace(positions=False))
    return Choices(prepared, params, parts, hidden, settings)


@dataclass(frozen=True)
class Fitted:
    problem: Problem
    scorer: Scorer  # the model on the graph that it was trained on
    predictions: Predictions  # for every node, the later ones too
    target: Target  # calibrated

    @property
    def model(self) -> Blend:
        return self.scorer.model


def fit(choices: Choices, settings: Settings, params: CalibrateParams, **options: Any) -> Fitted:
    """normalize, context → train → advance, calibrate"""
    prepared, problem = choices.prepared, choices.problem(settings.normalize)
    task, seen, sets = prepared.task, (problem.train, problem.validation), prepared.trained_sets
    graph = prepared.edges, choices.hidden_edges, prepared.features, prepared.encoders.names
    surroundings = context(task, *graph, problem.train, settings.context, sets)
    problem = surround(problem, surroundings)
    model = train(problem, settings.model, settings.train, settings.blend, **options)
    target = calibrate(task, model.predictions, *seen, settings.train.objective, params)

    known, predictions = prepared.labelled.examples, model.predictions
    scorer = Scorer.as_trained(
        model, problem.inputs, prepared.edges, sets, surroundings, seen[0], known
    )
    if prepared.later:
        predictions = predictions.followed_by(advance(scorer, prepared.later))
    return Fitted(problem, scorer, predictions, target)


def fit_folds(
    choices: Choices, settings: Settings, params: CalibrateParams, count: int, **options: Any
) -> Iterator[dict[str, float]]:
    prepared, inputs = choices.prepared, choices.problem(settings.normalize).inputs
    task, graph, examples = prepared.task, prepared.graph, prepared.labelled.examples
    folds = make_folds(task, examples, graph.ids, graph.parts, choices.split_params, count)
    data = prepared.edges, choices.hidden_edges, prepared.features, prepared.encoders.names
    around = partial(context, task, *data, params=settings.context, sets=prepared.trained_sets)
    return cross_validate(task, folds, inputs, around, settings, params, **options)
