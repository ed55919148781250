"""A task is a unit, which is what to predict for, and a target, which is what to predict."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.params import LINKS, PrepareParams
from gcnpipe.tasks.classes.calibration import from_format_1
from gcnpipe.tasks.classes.reading import read_classes
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.guess import plausible_tasks
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.links.outcomes import PairTarget
from gcnpipe.tasks.links.reading import read_links
from gcnpipe.tasks.links.target import Links
from gcnpipe.tasks.multilabel.reading import read_multilabel
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.quantity.reading import read_quantity
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.units import UNITS, Unit

FORMAT = 2
NO_LABELS = "The graph has no labels. Give them with label= or labels=."


class TargetKind(NamedTuple):
    target: type[Target]
    read: Callable[[LabelColumns, PrepareParams], Labelled]
    holds: str  # for messages


TARGETS = {
    "classification": TargetKind(Classes, read_classes, "classes"),
    "multilabel": TargetKind(MultiLabel, read_multilabel, "several labels for each node"),
    "regression": TargetKind(Quantity, read_quantity, "a quantity"),
}


@dataclass(frozen=True)
class Task:
    target: Target
    unit: Unit = UNITS["node"]

    @property
    def links(self) -> Links | None:
        """The target, if the examples are pairs."""
        return as_links(self.target)

    def save(self, folder: Path) -> None:
        write_json(
            folder / "task.json", {"unit": self.unit.name} | msgspec.to_builtins(self.target)
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "task.json")
        return cls(parse_target(stored), UNITS[stored["unit"]])


def as_links(target: Target) -> Links | None:
    return target if isinstance(target, Links) else None


def read_labels(graph: Graph, among: Collection[str] = TARGETS) -> Labelled:
    """The graph's labels, for the task that its params name, or else for the plausible one."""
    labels, params = graph.label_columns, graph.params
    if params.is_about_links:
        return read_links(graph)
    if labels is None:
        raise UserError(NO_LABELS)
    task = params.task or _guess_task(labels, params, among)
    if task not in among:
        raise UserError(f"prepare.task cannot be {task!r} here. {suggest(task, [*among, LINKS])}")
    if labels.cells.num_columns > 1 and task != "multilabel":
        raise UserError(f"A {task} task takes one label column. Name one, with --label.")
    labelled = TARGETS[task].read(labels, params.replace(task=task))
    return replace(labelled, notes=[f"Task: {task}", *labelled.notes])


def read_new_labels(labels: LabelColumns, params: PrepareParams, target: Target) -> Examples:
    """Labels that became known after training, in a trained target's terms, numbered by row."""
    params = params.replace(classes=getattr(target, "names", params.classes), shape={})
    found = TARGETS[target.task].read(labels, params)
    return Examples(found.examples.nodes, target.adopt(found.target, found.examples.targets))


def parse_target(stored: dict[str, Any]) -> Target:
    return msgspec.convert(stored, Classes | MultiLabel | Quantity | Links | PairTarget)


def save_target(path: Path, target: Target) -> None:
    write_json(path, {"format": FORMAT} | msgspec.to_builtins(target))


def load_target(path: Path, uncalibrated: Target | None = None) -> Target:
    """A calibrated target. Format 1 held no class names, so the model's own target gives them."""
    stored = read_json(path)
    try:
        if stored["format"] == 1:
            stored = msgspec.to_builtins(uncalibrated) | {"calibration": from_format_1(stored)}
        elif stored["format"] > FORMAT:
            raise UserError(f"{path} was saved by a newer gcnpipe. Upgrade to open it.")
        return parse_target(stored)
    except (msgspec.ValidationError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is damaged, or from another version of gcnpipe ({error}). Train again."
        ) from None


def _guess_task(labels: LabelColumns, params: PrepareParams, among: Collection[str]) -> str:
    if len(among) == 1:
        return next(iter(among))
    plausible = plausible_tasks(labels, params)
    if len(fitting := [task for task in plausible if task in among]) == 1:
        return fitting[0]
    holds = " or ".join(TARGETS[task].holds for task in plausible)
    if not fitting:
        raise UserError(
            f"{labels.where()} holds {holds}. Use NodeRegressor; or, if each value is a class, "
            'build the graph with task="classification".'
        )
    options = " or ".join(f"--task {task}" for task in fitting)
    raise UserError(f"{labels.where()} may hold {holds}. Say which: {options} (prepare.task).")
