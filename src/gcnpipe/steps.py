"""The run from a graph to a judged model, step by step. A stage is: load, one step, save.

    prepare → split → normalize, context → train → calibrate → evaluate

The Python API, `init`, `tune` and the benchmarks take the same steps in memory. A step imports its
heavy code itself, so that a stage loads torch or pandas only if it needs them.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from gcnpipe.core.errors import UserError
from gcnpipe.data import normalize as matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs, NormalizeParams
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.scores import full_scores
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import TARGETS, Task, read_labels

if TYPE_CHECKING:
    import pyarrow as pa

    from gcnpipe.context.params import ContextParams
    from gcnpipe.context.surroundings import Surroundings
    from gcnpipe.features.prepare import Prepared
    from gcnpipe.models.blend import Blend
    from gcnpipe.models.params import BlendParams
    from gcnpipe.nn.params import ModelParams
    from gcnpipe.settings.sections import Settings
    from gcnpipe.training.params import TrainParams


def prepare(graph: Graph) -> Prepared:
    """Read the labels, and encode the features."""
    from gcnpipe.features.prepare import encode_features

    return encode_features(graph, read_labels(graph))


def split(
    task: Task, examples: Examples, ids: pa.Array, given: Array | None, params: SplitParams
) -> tuple[Split, Array]:
    """The train, validation and test examples, and the edges that training may not see."""
    parts = task.unit.split(examples, task.target.strata(examples.targets), ids, given, params)
    return parts, task.unit.hidden_edges(parts)


def normalize(edges: EdgeList, hidden: Array, features: Matrix, params: NormalizeParams) -> Inputs:
    """Â from the edges that training may see, and the scaled features X."""
    visible = edges.without(hidden)
    return matrices.normalize(visible.pairs, visible.weights, features, params)


def context(
    task: Task,
    edges: EdgeList,
    hidden: Array,
    features: Matrix,
    names: list[str],
    train: Examples,
    params: ContextParams,
) -> Surroundings | None:
    """What the neighbourhood says about each node, with the training labels as evidence."""
    if not params.evidence:
        return None
    from gcnpipe.context.surroundings import Surroundings

    target = task.target.fit(train, train)
    return Surroundings.fit(edges.without(hidden), features, names, target, train, params)


def pose(task: Task, inputs: Inputs, train: Examples, validation: Examples) -> Problem:
    """What a model is to learn, and from what."""
    return Problem(inputs, train, validation, task.target.fit(train, validation))


def surround(problem: Problem, surroundings: Surroundings | None) -> Problem:
    context = surroundings.context if surroundings else None
    return replace(problem, inputs=replace(problem.inputs, context=context))


def train(
    problem: Problem,
    model: ModelParams,
    params: TrainParams,
    blend: BlendParams | None = None,
    **options: Any,
) -> Blend:
    """Fit the GNN and any models beside it. `options` are those of `GNNModel.fit`."""
    from gcnpipe.models.blend import Blend
    from gcnpipe.models.gnn import GNNModel
    from gcnpipe.models.params import BlendParams

    if not problem.is_validated:
        if blend and blend.members:
            raise UserError(
                "A blend is weighed on validation labels, and split.strategy none holds none out. "
                "Set blend.members to []."
            )
        problem = replace(problem, validation=problem.train)  # only to choose the epoch to keep
    return Blend(GNNModel(model, params), blend or BlendParams()).fit(problem, **options)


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
    from gcnpipe.features.prepare import encode_features
    from gcnpipe.settings.defaults import auto_settings, auto_strategy

    labelled = read_labels(graph, tasks)
    strategy = auto_strategy(graph.parts, labelled.examples, labelled.target)
    params = SplitParams.parse({"strategy": strategy} | split_options)
    parts, hidden = split(Task(labelled.target), labelled.examples, graph.ids, graph.parts, params)
    seen = parts["train"], parts["validation"]
    prepared = encode_features(graph, labelled, seen=seen[0] | seen[1])
    settings = auto_settings(prepared.features, len(graph.edges), labelled.target, *seen)
    return Choices(prepared, params, parts, hidden, settings)


@dataclass(frozen=True)
class Fitted:
    problem: Problem
    surroundings: Surroundings | None
    model: Blend
    target: Target  # calibrated

    @property
    def predictions(self) -> Predictions:
        """For every node."""
        return self.model.predictions


def fit(choices: Choices, settings: Settings, params: CalibrateParams, **options: Any) -> Fitted:
    """normalize, context → train → calibrate"""
    prepared, problem = choices.prepared, choices.problem(settings.normalize)
    task, seen = prepared.task, (problem.train, problem.validation)
    graph = prepared.edges, choices.hidden_edges, prepared.features, prepared.encoders.names
    surroundings = context(task, *graph, problem.train, settings.context)
    problem = surround(problem, surroundings)
    model = train(problem, settings.model, settings.train, settings.blend, **options)
    target = calibrate(task, model.predictions, *seen, settings.train.objective, params)
    return Fitted(problem, surroundings, model, target)
