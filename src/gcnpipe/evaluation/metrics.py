"""Everything that metrics/test.json says about a model."""

import csv
import io
import re
from typing import Any

import numpy as np

from gcnpipe.core.spreadsheet import as_text
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import scoring
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.intervals import interval
from gcnpipe.tasks.reliability import Reliability


def evaluate(
    scores: Predictions, calibration: Calibration, part: Examples, classes: list[str]
) -> tuple[dict[str, Any], Array]:
    """The ensemble's metrics on these nodes, and its confusion matrix."""
    labels, probabilities = part.labels, scores.probabilities(part.nodes)
    calibrated = calibration.apply(probabilities)
    predicted, sets = calibration.decide(calibrated), calibration.sets(calibrated)
    metrics: dict[str, Any] = calibration.score(labels, probabilities)
    metrics["metric"] = leading = scoring.leading_metric(calibration.metric, metrics)
    for name in (leading, "accuracy"):
        metrics[f"{name}_interval"] = interval(name, metrics[name], labels)
    if (positive := calibration.positive) is not None:
        metrics["positive_class"] = classes[positive]
        metrics["threshold"] = _plain(calibration.thresholds[positive])

    reliability = Reliability.of(labels, calibrated)
    metrics |= {
        "calibration_error": _plain(reliability.error),
        "coverage": _plain(sets[np.arange(len(part)), labels].mean()),
        "mean_set_size": _plain(np.count_nonzero(sets) / len(part)),
        "nodes": len(part),
    }
    if len(scores.logits) > 1:
        metrics["runs"] = calibration.score_runs(scores, part)
    table = scoring.per_class(labels, predicted, len(classes)) | {
        "expected": reliability.expected.sum(1).round(1),
        "threshold": np.array(calibration.thresholds),
    }
    metrics["per_class"] = {
        name: {column: _plain(values[row]) for column, values in table.items()}
        for row, name in enumerate(classes)
    }
    return metrics, scoring.confusion(labels, predicted, len(classes))


def in_words(metrics: dict[str, Any]) -> str:
    """The leading test metric with its interval and, for two classes, the decision."""
    name = metrics["metric"]
    ends = metrics[f"{name}_interval"]
    text = (
        f"Test {scoring.METRIC_NAMES[name]} {metrics[name]:.1%} (95% interval {ends['low']:.1%} "
        f"to {ends['high']:.1%}) on {metrics['nodes']:,} nodes."
    )
    if (positive := metrics.get("positive_class")) is not None:
        found = metrics["per_class"][positive]
        text += (
            f"\n{positive!r} is predicted from a probability of {100 * metrics['threshold']:.3g}%: "
            f"precision {found['precision']:.1%}, recall {found['recall']:.1%}."
        )
    return text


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


def _plain(number: Any) -> float:
    return round(np.asarray(number).item(), 6)
