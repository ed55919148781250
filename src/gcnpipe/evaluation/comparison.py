"""Is one model really better than another, or would other nodes and seeds undo the difference?"""

from dataclasses import dataclass
from math import inf, sqrt
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.evaluation.record import Record
from gcnpipe.tasks.intervals import GROUPS, SEED_NOISE_NODES, jackknife_variance
from gcnpipe.tasks.metrics import METRICS

Verdict = Literal["better", "worse", "within noise"]

FALSE_ALARMS = 0.05  # how often equal models may be called different, by any of the metrics
# A rare class's few nodes pick the epoch and the threshold, so with one, seeds move every score as
# much as drawing only this many times `Record.balanced_nodes` would.
RARE_CLASS_FACTOR = 3


@dataclass(frozen=True)
class Difference:
    before: float
    after: float
    margin: float  # half of the interval
    sign: int = 1  # -1 if lower is better

    @property
    def change(self) -> float:
        return self.after - self.before

    @property
    def verdict(self) -> Verdict:
        if abs(self.change) <= self.margin:
            return "within noise"
        return "better" if self.sign * self.change > 0 else "worse"


def differences(before: Record, after: Record) -> dict[str, Difference]:
    """The change in each metric that both records hold."""
    if before.task != after.task:
        raise UserError(
            f"the two revisions have different tasks: {before.task} and {after.task}. "
            "Compare with a revision that has the same prepare.task."
        )
    names = [name for name in before.metrics if name in after.metrics]
    level = 1 - FALSE_ALARMS / len(names)  # Bonferroni's correction
    return {
        name: Difference(
            before.metrics[name].value,
            after.metrics[name].value,
            _margin(before, after, name, level),
            METRICS[name].sign,
        )
        for name in names
    }


def verdict(found: dict[str, Difference], metric: str | None = None) -> Verdict:
    """By one metric, or by all: a gain in accuracy does not excuse the loss of a rare class."""
    if metric is not None and metric not in found:
        raise UserError(f"Cannot judge by {metric!r}. {suggest(metric, found)}")
    verdicts = {change.verdict for name, change in found.items() if metric in (None, name)}
    return "worse" if "worse" in verdicts else "better" if "better" in verdicts else "within noise"


def _margin(before: Record, after: Record, metric: str, level: float) -> float:
    old, new = before.metrics[metric], after.metrics[metric]
    if not (old.left_out and new.left_out):
        return inf
    if before.digests["judged"] == after.digests["judged"]:
        nodes = _node_variance(np.subtract(new.left_out, old.left_out).tolist(), after)
    else:
        nodes = _node_variance(old.left_out, before)
        nodes += _node_variance(new.left_out, after)
    balanced = min(record.balanced_nodes or record.nodes for record in (before, after))
    rare = balanced < min(before.nodes, after.nodes) / 2
    draw = min(SEED_NOISE_NODES, RARE_CLASS_FACTOR * balanced if rare else inf)
    seeds = _seed_variance(before, metric, draw) + _seed_variance(after, metric, draw)
    freedom = min(GROUPS, before.nodes, after.nodes) - 1
    return float(stdtrit(freedom, (1 + level) / 2)) * sqrt(nodes + seeds)


def _node_variance(left_out: list[float], record: Record) -> float:
    return jackknife_variance(left_out, min(1, record.sampled / record.nodes))


def _seed_variance(record: Record, metric: str, draw: float) -> float:
    """The single runs' variance, with the assumed one counted as a further measurement.

    It is not divided by `runs` again: an ensemble's score is no mean of scores, and varies more.
    """
    estimate, runs = record.metrics[metric], record.runs
    if METRICS[metric].kind == "share":
        assumed = estimate.value * (1 - estimate.value) / draw
    else:
        assumed = _node_variance(estimate.left_out, record) * record.nodes / draw
    return (assumed + (runs - 1) * estimate.spread**2) / runs
