"""What metrics/test.json and metrics/train.json say about a model."""

import csv
import io
import re
from typing import Any

import numpy as np

from gcnpipe.core.spreadsheet import as_text
from gcnpipe.data.arrays import Array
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
    summary = {}
    for name in scores[0]:
        values, rounded = np.array([score[name] for score in scores]), METRICS[name].round
        summary[name] = {"mean": rounded(values.mean()), "std": rounded(values.std(ddof=1))}
    return {"runs": summary}


def in_words(target: Target, scores: dict[str, Any], plural: str = "nodes") -> str:
    """The leading test metric with its own interval, and what the target has to add."""
    if not scores["nodes"]:
        return f"{NO_SCORE} {FOR_A_SCORE}"
    name = scores["metric"]
    metric, ends = METRICS[name], scores[f"{name}_interval"]
    value, low, high = map(metric.format, (scores[name], ends["low"], ends["high"]))
    first = f"Test {metric.title} {value} (95% interval {low} to {high})"
    first += f" on {scores['nodes']:,} {plural}."
    return "\n".join([first, *target.details_in_words(scores)])


def confusion_csv(counts: Array, classes: list[str]) -> str:
    """One row for each pair of classes that occurs, however many nodes there are."""
    # `dvc plots` pastes the names into a <script>, which "</" or "<!" would break out of.
    names = [as_text(re.sub("<(?=[/!])", r"<\\", name)) for name in classes]
    # It draws only the classes that it meets in a column, so the diagonal keeps its zeros.
    cells = np.argwhere((counts > 0) | np.diag(counts.any(0) | counts.any(1)))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["actual", "predicted", "nodes"])
    writer.writerows((names[a], names[p], int(counts[a, p])) for a, p in cells)
    return text.getvalue()
