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
from gcnpipe.data.examples import Examples, PartName, Split
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.intervals import SAMPLE, jackknife_size
from gcnpipe.tasks.scores import single_runs
from gcnpipe.tasks.target import Target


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
    sampled: int = SAMPLE  # the most nodes that the jackknife saw
    task: str = "classification"

    @classmethod
    def of(
        cls, target: Target, predictions: Predictions, split: Split, name: PartName, data: str
    ) -> Self:
        """The record of one part of the split. `data` is a digest of the graph."""
        part = split[name]
        targets, answers = part.targets, target.answer(predictions, part.nodes)
        singles = single_runs(target, predictions, part).get("runs", {})
        left_out = target.left_out_scores(targets, answers)
        metrics = {
            metric: Estimate(
                value, singles[metric]["std"] if singles else 0.0, left_out.get(metric, [])
            )
            for metric, value in target.score(targets, answers).items()
        }
        return cls(
            part=name,
            nodes=len(part),
            runs=len(predictions.runs),
            digests={"data": data, "train": _digest(split["train"]), "judged": _digest(part)},
            metrics=metrics,
            balanced_nodes=round(float(target.effective_nodes("macro_f1", 0, targets)), 1),
            sampled=jackknife_size(targets),
            task=target.task,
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


def _digest(part: Examples) -> str:
    content = part.nodes.astype("<i4").tobytes() + np.ascontiguousarray(part.targets).tobytes()
    return hashlib.sha256(content).hexdigest()
