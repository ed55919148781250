"""Nodes ranked for one class or label: how good the first k are, and where to cut the list."""

from typing import Any, NamedTuple

import msgspec
import numpy as np

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.arrays import Array
from gcnpipe.tasks.conformal import conformal_floor
from gcnpipe.tasks.params import CalibrateParams

USUAL_SIZES = (10, 20, 50, 100, 1000, 10_000)  # more test nodes add a k, and take none from a gate


class Queue(msgspec.Struct, frozen=True):
    """What `calibrate` settles about the review queue."""

    output: int  # the class or label of interest
    sizes: list[int]  # each k for precision and recall at k; none means the usual ones
    cut: bool  # was its threshold set for a wanted precision or recall?
    shortfall: str | None  # why the wanted precision or recall is out of reach
    is_wanted: bool = False  # was it asked for, or is it one of two? If not, it is just the rarest


class ChosenThreshold(NamedTuple):
    threshold: float | None  # None if the validation nodes give nothing to go by
    shortfall: str | None = None


def class_of_interest(named: str | int | bool | None, names: list[str], counts: Array) -> int:
    """The one that `calibrate.queue_class` names, or else the rarest that occurs."""
    if named is None:
        return int(np.where(counts > 0, counts, np.inf).argmin())
    for number, name in enumerate(names):  # YAML reads a bare 1 or true as no text
        if (name.lower() == str(named).lower()) if isinstance(named, bool) else name == str(named):
            return number
    raise UserError(f"calibrate.queue_class cannot be {named!r}. {suggest(str(named), names)}")


def at_k(truth: Array, order: Array, keys: Array, sizes: list[int]) -> dict[int, tuple[Any, Any]]:
    """Precision and recall among the first k in `order`, for each k that the nodes can fill.

    Nodes with equal `keys` [n, K] share their hits, so that the order of a file counts for nothing.
    """
    nodes = len(truth)
    sizes = sizes or [k for k in USUAL_SIZES if 2 * k <= nodes] or [min(nodes, 5)]
    ends = np.flatnonzero(np.r_[(keys[order[1:]] != keys[order[:-1]]).any(1), True])
    called, hits = np.r_[0, ends + 1], np.r_[0, truth[order].cumsum()[ends]]
    found = {k: np.interp(k, called, hits) for k in sorted(sizes) if k <= nodes}
    return {k: (right / k, right / max(hits[-1], 1)) for k, right in found.items()}


def read_at_k(scores: dict[str, Any]) -> dict[int, tuple[float, float]]:
    """The same, out of metrics/test.json."""
    sizes = [int(key.rpartition("_")[2]) for key in scores if key.startswith("precision_at_")]
    return {k: (scores[f"precision_at_{k}"], scores[f"recall_at_{k}"]) for k in sorted(sizes)}


def wanted_cut(
    truth: Array, probability: Array, weights: Array, name: str, params: CalibrateParams
) -> ChosenThreshold:
    """The threshold for `calibrate.precision` or `calibrate.recall`, from the validation nodes."""
    key, aim = params.wanted or ("", 0)
    if not truth.any():
        return ChosenThreshold(
            None,
            f"calibrate.{key} cannot be met: no validation node is {name!r}, so the usual "
            "threshold stands. Label more such nodes.",
        )
    if key == "precision":
        threshold, reached = _for_precision(truth, probability, weights, aim)
    else:
        threshold, reached = _for_recall(probability[truth], aim)
    if reached >= aim - 1e-9:
        return ChosenThreshold(threshold)
    return ChosenThreshold(
        threshold,
        f"calibrate.{key} of {aim:g} is out of reach for {name!r}. The validation nodes, "
        f"{np.count_nonzero(truth):,} of them {name!r}, vouch for at most "
        f"{np.floor(1000 * reached) / 1000:g}, and the threshold is set for that. Ask for less, "
        "or label more nodes.",
    )


def _for_precision(
    truth: Array, probability: Array, weights: Array, aim: float
) -> tuple[float, float]:
    """The lowest threshold that reaches `aim`, or else the best one, and its precision.

    The node to come is counted as a false alarm. Otherwise a lucky run would set the threshold.
    """
    levels, rank = np.unique(-probability, return_inverse=True)
    hits, called = (np.bincount(rank, each).cumsum() for each in (weights * truth, weights))
    precision = hits / (called + weights.max())
    last = np.flatnonzero(precision >= min(aim - 1e-9, precision.max()))[-1]
    return float(-levels[last]), float(precision[last])


def _for_recall(of_positives: Array, aim: float) -> tuple[float, float]:
    """The highest threshold that reaches `aim`, or else that of the last positive."""
    reached = min(aim, len(of_positives) / (len(of_positives) + 1))
    return conformal_floor(of_positives, reached), reached
