"""What metrics/test.json and metrics/train.json say about a model."""

from typing import Any

import numpy as np

from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.splits import FOR_A_SCORE, NO_SCORE
from gcnpipe.tasks.target import Target


def full_scores(target: Target, predictions: Predictions, examples: Examples) -> dict[str, Any]:
    """The ensemble's metrics on these examples, with all that the target has to add."""
    if not len(examples):
        return {"nodes": 0, "note": NO_SCORE}
    targets, answers = examples.targets, target.answer(predictions, examples.nodes)
    metric = target.headline(targets)
    return {
        **target.score(targets, answers),
        "metric": metric,
        f"{metric}_interval": target.interval(metric, targets, answers),
        "nodes": len(examples),
        **single_runs(target, predictions, examples),
        **target.details(targets, answers),
    }


def validation_scores(
    problem: Problem, predictions: Predictions, objective: Objective
) -> dict[str, Any]:
    """With the thresholds that `calibrate` would choose by default."""
    if not problem.is_validated:
        return {}
    train, validation = problem.train, problem.validation
    target = problem.target.calibrate(predictions, train, validation, objective, CalibrateParams())
    scores = target.score(validation.targets, target.answer(predictions, validation.nodes))
    return {"validation": scores} | single_runs(target, predictions, validation)


def single_runs(target: Target, predictions: Predictions, examples: Examples) -> dict[str, Any]:
    """Under "runs", each metric's mean and sample standard deviation, if there are several runs."""
    if len(predictions.runs) == 1:
        return {}
    answers = (target.answer(run, examples.nodes) for run in predictions.runs)
    scores = [target.score(examples.targets, each) for each in answers]
    return {"runs": mean_and_std(scores)}


def mean_and_std(scores: list[dict[str, float]]) -> dict[str, dict[str, float]]:
    """Of each metric that all the scores have."""
    summary = {}
    for name in (name for name in scores[0] if all(name in each for each in scores)):
        values, rounded = np.array([score[name] for score in scores]), METRICS[name].round
        summary[name] = {"mean": rounded(values.mean()), "std": rounded(values.std(ddof=1))}
    return summary


def in_words(target: Target, scores: dict[str, Any], plural: str) -> str:
    """The leading test metric with its own interval, and what the target has to add."""
    if not scores["nodes"]:
        return f"{NO_SCORE} {FOR_A_SCORE}"
    name = scores["metric"]
    metric, ends = METRICS[name], scores[f"{name}_interval"]
    value, low, high = map(metric.format, (scores[name], ends["low"], ends["high"]))
    first = f"Test {metric.title} {value} (95% interval {low} to {high})"
    first += f" on {scores['nodes']:,} {plural}."
    return "\n".join([first, *target.details_in_words(scores)])
