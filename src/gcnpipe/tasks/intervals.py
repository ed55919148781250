"""How far a metric would move with other nodes, or another seed."""

from math import sqrt

import numpy as np

from gcnpipe.data.arrays import Array

Z_95 = 1.959964
# One run says nothing about seeds, so assume that they move a score as much as drawing this many
# nodes would. Two seeds then differ by about a point at 85%, and by less as the score nears 100%.
SEED_NOISE_NODES = 3000


def interval(metric: str, value: float, labels: Array) -> dict[str, float]:
    """The 95% interval of an accuracy, balanced accuracy or ROC-AUC measured on these nodes."""
    return wilson_interval(value, effective_nodes(metric, value, labels))


def effective_nodes(metric: str, value: float, labels: Array) -> float:
    """The n for which value (1 - value) / n is the metric's variance. A rare class lowers it."""
    if metric == "accuracy":
        return len(labels)
    sizes = np.unique(labels, return_counts=True)[1]
    if metric == "roc_auc":  # Hanley and McNeil (1982)
        few, many = np.sort(sizes).tolist()
        shared = (many - 1) * value / (1 + value) + (few - 1) * (1 - value) / (2 - value)
        return float(few * many / (1 + shared))
    return float(len(sizes) ** 2 / (1 / sizes).sum())  # a mean over the classes


def wilson_interval(share: float, trials: float, z: float = Z_95) -> dict[str, float]:
    """An interval that stays honest for few trials and for shares near zero or one."""
    pull = z**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = z * sqrt((share * (1 - share) + pull / 4) / trials) / (1 + pull)
    return {"low": round(max(centre - reach, 0.0), 6), "high": round(centre + reach, 6)}
