"""The confusion matrix as the CSV file that `dvc plots` draws."""

import csv
import io
import re

import numpy as np

from gcnpipe.core.spreadsheet import escape_formula
from gcnpipe.data.arrays import Array


def confusion_csv(counts: Array, classes: list[str]) -> str:
    """One row for each pair of classes that occurs, however many nodes there are."""
    # `dvc plots` pastes the names into a <script>, which "</" or "<!" would break out of.
    names = [escape_formula(re.sub("<(?=[/!])", r"<\\", name)) for name in classes]
    # It draws only the classes that it meets in a column, so the diagonal keeps its zeros.
    cells = np.argwhere((counts > 0) | np.diag(counts.any(0) | counts.any(1)))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["actual", "predicted", "nodes"])
    writer.writerows((names[a], names[p], int(counts[a, p])) for a, p in cells)
    return text.getvalue()
