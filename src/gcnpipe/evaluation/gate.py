"""The gate's two questions: is the model good enough, and are the recorded metrics true?"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

import msgspec

from gcnpipe.core import layout
from gcnpipe.core.errors import some, suggest
from gcnpipe.core.params import Section, Share
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.splits import NOTHING_TO_JUDGE

ROUNDING = 1e-5  # metrics are stored to six decimals, and errors to six digits
ERRORS = {name for name, metric in METRICS.items() if metric.kind == "error"}
IN_LABELS_UNIT = ERRORS | {f"{name}_interval" for name in ERRORS} | {"mean_interval_width", "label"}
SPREADS = {"std", "spread"}  # between seeds


class GateParams(Section, frozen=True):
    section: ClassVar[str] = "gate"

    min_accuracy: Share | None = 0.8
    at_least: dict[str, float] = msgspec.field(default_factory=dict)
    at_most: dict[str, float] = msgspec.field(default_factory=dict)
    tolerance: Share = 0.02  # another CPU rounds differently, which can move a score by a point

    def limits(self) -> list[Limit]:
        floors = [] if self.min_accuracy is None else [("accuracy", self.min_accuracy)]
        limits = [Limit(*floor, "floor") for floor in [*floors, *self.at_least.items()]]
        return limits + [Limit(*ceiling, "ceiling") for ceiling in self.at_most.items()]


class Limit(NamedTuple):
    name: str  # of a number in metrics/test.json
    bound: float
    kind: Literal["floor", "ceiling"]

    def allows(self, value: float) -> bool:
        return value >= self.bound if self.kind == "floor" else value <= self.bound


@dataclass(frozen=True)
class PipelineRun:
    """What a run of the pipeline left behind."""

    metrics: dict[str, Any]  # by file
    inputs: dict[str, Any]  # the params, and the hashes of code and data, that it started from
    edited: bool  # whether a metrics file has changed since DVC recorded it
    scores: str | None  # the hash of the model's scores


def shortfalls(metrics: Mapping[str, Any], params: GateParams) -> list[str]:
    """A sentence for each floor or ceiling that the test metrics miss."""
    if metrics.get("nodes") == 0:
        return [NOTHING_TO_JUDGE]
    values = flatten(metrics)
    found = []
    for limit in params.limits():
        name = limit.name
        if name not in values:
            found.append(f"there is no test metric {name!r}. {suggest(name, values)}")
        elif not _is_number(values[name]):
            found.append(f"{name} is {values[name]}, not a number.")
        elif not limit.allows(values[name]):
            side = "below the floor" if limit.kind == "floor" else "above the ceiling"
            found.append(f"{name} is {values[name]}, {side} of {limit.bound}.")
    return found


def disagreement(recorded: PipelineRun, fresh: PipelineRun, tolerance: float) -> str | None:
    """Why the recorded metrics cannot stand, if they cannot.

    They must equal the fresh ones. The tolerance is only for a run that started from the same
    inputs, whose files nobody has edited, and whose model still came out different.
    """
    if absent := [name for name in fresh.metrics if name not in recorded.metrics]:
        return f"{absent[0]} is missing."
    if not (exact := _differences(recorded, fresh, ROUNDING)):
        return None
    if changed := [key for key, value in fresh.inputs.items() if recorded.inputs.get(key) != value]:
        return f"the metrics are stale. Changed since dvc.lock: {_few(changed)}. {_few(exact)}."
    if recorded.edited or recorded.scores == fresh.scores:
        return f"the metrics are not the ones that the pipeline writes. {_few(exact)}."
    if far := _differences(recorded, fresh, tolerance, headlines_only=True):
        return f"the metrics are off by more than gate.tolerance ({tolerance}). {_few(far)}."
    return None


def remedy(recorded: PipelineRun) -> str:
    """What to do about a disagreement."""
    training = flatten(recorded.metrics.get(layout.TRAIN_METRICS.as_posix()))
    if ranks := training.get("ranks"):
        return (
            f"The model was trained on {ranks} ranks, and the gate trains on one. If it is up to "
            "date, raise gate.tolerance; if not, train it again."
        )
    return "Run `dvc repro --force`, then commit metrics/ and dvc.lock."


def flatten(value: Any, prefix: str = "") -> dict[str, Any]:
    """Nested values under dotted names, such as per_class.Theory.recall."""
    if not isinstance(value, dict | list):
        return {prefix[:-1]: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {name: leaf for k, v in items for name, leaf in flatten(v, f"{prefix}{k}.").items()}


def _differences(
    recorded: PipelineRun, fresh: PipelineRun, limit: float, headlines_only: bool = False
) -> list[str]:
    found = []
    for file, content in fresh.metrics.items():
        old, new = flatten(recorded.metrics[file]), flatten(content)
        for name in new | old:
            # Figures of single classes, epochs and seeds swing widely between two trainings.
            path = set(name.split("."))
            if headlines_only and (path & SPREADS or not path & METRICS.keys()):
                continue
            a, b = old.get(name, "nothing"), new.get(name, "nothing")
            if not _are_close(a, b, limit, relative=bool(path & IN_LABELS_UNIT)):
                found.append(f"{file} has {name} {a}, recomputed {b}")
    return found


def _are_close(a: Any, b: Any, limit: float, relative: bool) -> bool:
    """An error is in the label's own unit, so its limit is a share of its size."""
    if not (_is_number(a) and _is_number(b)):
        return bool(a == b)
    return bool(abs(a - b) <= limit * (max(abs(a), abs(b)) if relative else 1))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _few(items: list[str]) -> str:
    return some(items, 3, "; ")
