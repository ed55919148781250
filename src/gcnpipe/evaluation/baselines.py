"""Score the baselines on the model's own split, and as the model is scored."""

from dataclasses import replace

import numpy as np

from gcnpipe.core.progress import progress
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import dense
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.baselines import (
    MANY_OUTPUTS,
    Constant,
    FeaturesOnly,
    LabelPropagation,
    TreesOnFeatures,
)
from gcnpipe.models.model import Model
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.params import TrainParams

Scores = dict[str, dict[str, float]]  # {"validation" or "test": {metric: value}}


def score_baselines(
    problem: Problem,
    test: Examples,
    training: TrainParams,
    params: CalibrateParams,
    latest: Inputs | None = None,
) -> dict[str, Scores]:
    """Under a split by time, the test nodes are in the `latest` graph."""
    if not len(test):
        return {}
    if is_many := problem.inputs.owners is not None:
        problem = replace(problem, inputs=_without_edges(problem.inputs))
    target, validation = problem.target, problem.validation
    # Among hundreds of classes, trees and thresholds cost minutes and learn next to nothing.
    is_narrow = target.width <= MANY_OUTPUTS or not target.is_one_class
    nodes = np.concatenate([validation.nodes, test.nodes])
    held_out = Examples(np.arange(len(validation)), validation.targets)  # as rows of `nodes`

    def predict(model: Model) -> Predictions:
        if latest is None:
            return model.predict(problem.inputs, nodes)
        earlier = model.predict(problem.inputs, validation.nodes)
        if isinstance(model, LabelPropagation):  # by then, the validation labels are known too
            model.fit(replace(problem, train=problem.train | validation))
        return earlier.followed_by(model.predict(latest, test.nodes))

    def judge(model: Model, objective: Objective | None) -> Scores:
        """Given what it aimed at, a model gets a calibration and thresholds of its own."""
        predictions, own = predict(model.fit(problem)), target
        if objective and (is_narrow or objective.balanced):
            own = target.calibrate(predictions, problem.train, held_out, objective, params)
        answers = own.answer(predictions)
        return {
            "validation": own.score(validation.targets, answers[: len(validation)]),
            "test": own.score(test.targets, answers[len(validation) :]),
        }

    rivals: dict[str, tuple[Model, Objective | None]] = {
        target.constant_name: (Constant(), None),
        "features_only": (FeaturesOnly(training), training.objective),
    }
    if is_narrow:
        rivals["trees_on_features"] = TreesOnFeatures(training), training.objective
    if not is_many:
        unweighted = Objective(target.leading_metric(training.objective))
        rivals["label_propagation"] = LabelPropagation(), unweighted
    return {name: judge(*rivals[name]) for name in progress(rivals, "baselines", unit="model")}


def _without_edges(inputs: Inputs) -> Inputs:
    """A row for each of many graphs: its own features, its size, and its nodes' sums and means."""
    assert inputs.owners is not None
    graphs = np.flatnonzero(inputs.owners < 0)
    members, pool = inputs.members(graphs)
    features = inputs.features[:, :-1]  # the last is a node's degree
    sums, sizes = dense(pool @ features[members]), pool.sum(1)[:, None]
    columns = [dense(features[graphs]), np.log(sizes), np.arcsinh(sums), sums / sizes]
    return Inputs.of_rows(np.hstack(columns, dtype=np.float32))
