"""What `gcnpipe compare` keeps of a revision: a few kilobytes that describe no single node.

Each metric is stored with one group of nodes left out at a time (a grouped jackknife). Revisions
with the same nodes form the same groups, so their figures subtract into a paired interval.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

import msgspec
import numpy as np

from gcnpipe.core.files import require, write_json
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import scoring
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.intervals import effective_nodes

GROUPS = 40  # beyond this the interval hardly narrows: t is 2.02, against 1.96
SAMPLE = 50_000  # enough nodes to estimate a variance; the scores themselves use every node


class Estimate(msgspec.Struct, frozen=True):
    value: float  # the ensemble's
    spread: float  # the single runs' standard deviation; zero for one run
    left_out: list[float]  # empty when some group holds the only nodes that define the metric


class Record(msgspec.Struct, frozen=True, tag_field="format", tag=1):
    part: PartName
    nodes: int
    runs: int
    digests: dict[Literal["data", "train", "judged"], str]
    metrics: dict[str, Estimate]
    balanced_nodes: float | None = None  # as many nodes in classes of equal size tell as much

    @classmethod
    def of(
        cls,
        scores: Predictions,
        calibration: Calibration,
        split: dict[PartName, Examples],
        name: PartName,
        data: str,
    ) -> Self:
        """The record of one part of the split. `data` is a digest of the graph."""
        part, runs = split[name], len(scores.logits)
        probabilities = scores.probabilities(part.nodes)
        singles = calibration.score_runs(scores, part) if runs > 1 else {}
        left_out = _jackknife(part.labels, probabilities, calibration)
        metrics = {
            metric: Estimate(
                value, singles[metric]["std"] if singles else 0.0, left_out.get(metric, [])
            )
            for metric, value in calibration.score(part.labels, probabilities).items()
        }
        train, judged = _digest_part(split["train"]), _digest_part(part)
        balanced = round(effective_nodes("balanced_accuracy", 0, part.labels), 1)
        return cls(
            name,
            len(part),
            runs,
            {"data": data, "train": train, "judged": judged},
            metrics,
            balanced,
        )


class Revision(NamedTuple):
    name: str
    params: dict[str, Any]  # by dotted key, such as model.kind
    records: dict[str, Record]  # by part of the split


def save_records(path: Path, records: list[Record]) -> None:
    write_json(path, msgspec.to_builtins(records))  # a list, which `dvc metrics diff` passes over


def digest_files(paths: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in paths:
        with require(path).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _digest_part(part: Examples) -> str:
    return hashlib.sha256(np.array([part.nodes, part.labels], "<i4").tobytes()).hexdigest()


def _jackknife(
    labels: Array, probabilities: Array, calibration: Calibration
) -> dict[str, list[float]]:
    """Each metric without each group in turn, for the metrics that are defined every time."""
    if len(labels) < 2:
        return {}
    sample = np.random.RandomState(0).permutation(len(labels))[:SAMPLE]  # a stream NumPy has frozen
    kept = (np.delete(sample, np.s_[group::GROUPS]) for group in range(min(GROUPS, len(sample))))
    predicted, positive = calibration.decide(calibration.apply(probabilities)), calibration.positive
    scores = [scoring.score(labels[r], predicted[r], probabilities[r], positive) for r in kept]
    return {
        metric: [score[metric] for score in scores]
        for metric in scores[0]
        if all(metric in score for score in scores)
    }
