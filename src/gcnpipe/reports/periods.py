"""Under a split by time: the score period by period, and whether coverage has drifted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy from scipy.stats import betabinom

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PartName
from gcnpipe.data.times import DAY, Times
from gcnpipe.reports.diagnosis import Diagnosis
from gcnpipe.reports.results import Results
from gcnpipe.tasks.target import Coverage

MOST_PERIODS: dict[PartName, int] = {"validation": 2, "test": 4}
FEWEST_NODES = 30  # a period, on average
FALSE_ALARMS = 0.01  # how often steady data may be said to drift, in any of its periods
LEAST_DRIFT = 0.02  # among very many nodes, less is beyond chance and still no matter


@dataclass(frozen=True)
class Period:
    part: PartName
    ends: list[str]  # its first and last time; one if they are the same
    nodes: int
    score: float | None  # None if these nodes cannot measure it, as ROC-AUC with one class
    interval: dict[str, float] | None
    coverage: Coverage


def by_period(results: Results[Any]) -> list[Period]:
    """The validation nodes and then the test nodes, the earliest first."""
    if (times := results.times) is None:
        return []
    target, metric, found = results.target, results.metric, []
    for name, most in MOST_PERIODS.items():
        for ends, rows in spans(times, results.split[name].nodes, most):
            part = results.split[name][rows]
            judged = part.targets, results.answers(part.nodes)
            score = interval = None
            if metric in target.defined_metrics(part.targets):
                score, interval = target.measure(metric, *judged), target.interval(metric, *judged)
            found.append(Period(name, ends, len(part), score, interval, target.covered(*judged)))
    return found


def spans(times: Times, nodes: Array, most: int) -> Iterator[tuple[list[str], Array]]:
    """Periods of about equally many nodes, with their rows. Equal times stay together."""
    values = times.values[nodes]
    known = np.flatnonzero(~np.isnan(values))
    if len(known):
        values = values[known]
        if times.calendar and np.ptp(values) > 2 * most * DAY:
            values = values // DAY * DAY
        count = np.clip(len(known) // FEWEST_NODES, 1, most)
        _, rank, sizes = np.unique(values, return_inverse=True, return_counts=True)
        numbers = ((sizes.cumsum() - sizes / 2) * count // len(known))[rank]
        for number in np.unique(numbers):
            within = values[numbers == number]
            ends = np.unique([within.min(), within.max()])
            yield [_shown(times.written(end)) for end in ends], known[numbers == number]
    if len(known) < len(nodes):
        yield ["no time"], np.flatnonzero(np.isnan(times.values[nodes]))


def coverage_drift(results: Results[Any], periods: Sequence[Period]) -> Diagnosis:
    """The test nodes together, and each of their periods, against `calibrate.coverage`."""
    target, split = results.target, results.split
    before = target.covered(split["validation"].targets, results.validation_answers)
    overall = target.covered(split["test"].targets, results.test_answers)
    later = [period for period in periods if period.part == "test"]
    looks = {"on the test nodes": overall}
    if len(later) > 1:
        looks |= {f"for {' to '.join(period.ends)}": period.coverage for period in later}
    level = FALSE_ALARMS / len(looks)  # Bonferroni's correction
    drifted = [where for where, after in looks.items() if has_drifted(before, after, level)]
    evidence = f"Coverage is {overall.share:.1%} on the test nodes"
    aim = f"against an aim of {100 * overall.aim:g}%."
    if not drifted:
        return Diagnosis("No sign that coverage drifts", f"{evidence}, {aim}")
    low = [where for where in drifted if looks[where].share < overall.aim]
    worst = max(low or drifted, key=lambda where: abs(looks[where].share - overall.aim))
    if looks[worst] is not overall:
        evidence += f" and {looks[worst].share:.1%} {worst}"
    return Diagnosis(
        "Coverage has drifted",
        f"{evidence}, {aim} Chance does not explain that: later nodes differ from the validation "
        f"nodes, and their predictions are {'too sure' if low else 'more cautious than needed'}.",
        "Move split.validation_from and split.test_from later as labels arrive, and train again.",
    )


def has_drifted(before: Coverage, after: Coverage, level: float) -> bool:
    """The cut-off rests on a sample too, so the later hits are beta-binomial and not binomial.

    Sets that hold too much on the validation nodes already, as when the likeliest class alone is
    right often enough, can only drift down.
    """
    aim, seen = after.aim, before.trials + 1
    if not after.trials or abs(after.share - aim) < LEAST_DRIFT:
        return False
    hits = round(after.share * after.trials)
    if after.share < aim:
        return bool(betabinom.cdf(hits, after.trials, aim * seen, (1 - aim) * seen) < level / 2)
    if before.share >= min(aim + LEAST_DRIFT / 2 + 1 / seen, 1):
        return False
    usual, misses = max(aim, before.share), after.trials - hits
    return bool(betabinom.cdf(misses, after.trials, (1 - usual) * seen, usual * seen) < level / 2)


def _shown(time: str | float) -> str:
    return time.replace("T", " ") if isinstance(time, str) else f"{time:.12g}"
