"""Score the baselines on the model's own split, and as the model is scored."""

import numpy as np

from gcnpipe.data.examples import Examples
from gcnpipe.models.baselines import Constant, FeaturesOnly, LabelPropagation, TreesOnFeatures
from gcnpipe.models.model import Model
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.params import TrainParams

Scores = dict[str, dict[str, float]]  # {"validation" or "test": {metric: value}}


def score_baselines(
    problem: Problem, test: Examples, training: TrainParams, params: CalibrateParams
) -> dict[str, Scores]:
    if not len(test):
        return {}
    target, validation = problem.target, problem.validation
    nodes = np.concatenate([validation.nodes, test.nodes])
    held_out = Examples(np.arange(len(validation)), validation.targets)  # as rows of `nodes`

    def judge(model: Model, objective: Objective | None) -> Scores:
        """Given what it aimed at, a model gets a calibration and thresholds of its own."""
        predictions, own = model.fit(problem).predict(problem.inputs, nodes), target
        if objective:
            own = target.calibrate(predictions, problem.train, held_out, objective, params)
        answers = own.answer(predictions)
        return {
            "validation": own.score(validation.targets, answers[: len(validation)]),
            "test": own.score(test.targets, answers[len(validation) :]),
        }

    unweighted = Objective(target.leading_metric(training.objective))
    return {
        target.constant_name: judge(Constant(), None),
        "features_only": judge(FeaturesOnly(training), training.objective),
        "trees_on_features": judge(TreesOnFeatures(training), training.objective),
        "label_propagation": judge(LabelPropagation(), unweighted),
    }
