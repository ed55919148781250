"""Everything that metrics/test.json says about a model."""

import csv
import io
import re
from math import sqrt
from typing import Any

import numpy as np

from gcnpipe.core import scoring
from gcnpipe.core.arrays import Array, chunks
from gcnpipe.core.spreadsheet import as_text
from gcnpipe.evaluation.calibration import Calibration
from gcnpipe.evaluation.reliability import Reliability
from gcnpipe.graph.part import Part
from gcnpipe.training.scores import Scores

Z_95 = 1.959964


def evaluate(
    scores: Scores, calibration: Calibration, part: Part, classes: list[str]
) -> tuple[dict[str, Any], Array]:
    """The ensemble's metrics on these nodes, and its confusion matrix."""
    labels = part.labels
    probabilities = scores.probabilities(part.nodes)
    predicted = probabilities.argmax(1)
    metrics: dict[str, Any] = scoring.score(labels, probabilities)
    metrics["accuracy_interval"] = wilson_interval(metrics["accuracy"], len(part))

    for rows in chunks(*probabilities.shape):
        probabilities[rows] = calibration.apply(probabilities[rows])
    sets = calibration.sets(probabilities)
    metrics |= {
        "calibration_error": _plain(Reliability.of(labels, probabilities).error),
        "coverage": _plain(sets[np.arange(len(part)), labels].mean()),
        "mean_set_size": _plain(np.count_nonzero(sets) / len(part)),
        "nodes": len(part),
    }
    if len(scores.logits) > 1:
        metrics["runs"] = scores.of_runs(part)
    table = scoring.per_class(labels, predicted, len(classes))
    metrics["per_class"] = {
        name: {column: _plain(values[row]) for column, values in table.items()}
        for row, name in enumerate(classes)
    }
    return metrics, scoring.confusion(labels, predicted, len(classes))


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


def wilson_interval(share: float, trials: int) -> dict[str, float]:
    """A 95% interval that stays honest for few trials and for shares near zero or one."""
    pull = Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = Z_95 * sqrt((share * (1 - share) + pull / 4) / trials) / (1 + pull)
    return {"low": _plain(max(centre - reach, 0.0)), "high": _plain(centre + reach)}


def _plain(number: Any) -> float:
    return round(np.asarray(number).item(), 6)
