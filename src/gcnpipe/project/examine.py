"""What `gcnpipe init` writes into params.yaml: for new data, changed data or an older project."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.params import update_params
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams, fold
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.shape import changes, shape_of
from gcnpipe.features.text.store import pin
from gcnpipe.features.timeline import time_columns
from gcnpipe.inputs.read import DataFiles, read_graph
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.project.findings import findings, goal
from gcnpipe.steps import Choices
from gcnpipe.tasks.folds import check_folds
from gcnpipe.tasks.params import FoldsParams
from gcnpipe.tasks.splits import CUTOFFS, SplitParams
lazy from gcnpipe.pairs import steps as link_steps
lazy from gcnpipe.project.floor import pilot_gate

Sections = dict[str, dict[str, Any]]  # {section: {key: value}}


def choose(graph: Graph, **split_options: Any) -> Choices:
    if graph.params.is_about_links:
        return link_steps.choose(graph, **split_options)
    return steps.choose(graph, **split_options)


def examine(files: DataFiles, options: dict[str, Any], folds: str | None = None) -> Sections:
    """Read the graph, print what was found, and return the settings that suit it."""
    choices = choose(read_graph(files, PrepareParams.parse(options)))
    parts = choices.prepared.graph.parts
    count = len(parts) if "folds" in files and parts is not None else folds or 0
    folds_section = _folds(choices, count)
    print(*findings(choices), sep="\n")
    return {
        "prepare": choices.prepared.params.as_dict(),
        "split": _split(choices),
        **choices.settings.as_dict(),
        "folds": folds_section,
        "gate": _gate(choices),
    }


def accept(folder: Path, options: dict[str, Any], folds: str | None = None) -> None:
    """Record the data's present shape. What has not changed keeps its settings."""
    path = folder / layout.PARAMS
    before = PrepareParams.load(path)
    if before.text_model and "text_model" not in options:
        options = options | {"text_model": pin(before.text_model, folder)}
    files = data_files(folder)
    graph = read_graph(files, _amended(before, options).replace(shape=None, edge_columns=None))

    present = Columns(graph)
    shape = shape_of(graph, present)
    changed = changes(before, shape)
    stale = set(map(fold, changed)) - set(map(fold, options.get("columns", {})))
    kinds = {n: k for n, k in graph.params.columns.items() if fold(n) not in stale}
    of_edges = Columns(graph, of_edges=True)
    edge_kinds = {n: k for n, k in (before.edge_columns or {}).items() if of_edges.get(n)}
    keep = [name for name in graph.params.keep if present.get(name) or of_edges.get(name)]
    is_new = any(name in changed for name in shape.get("weights", []))
    weight = graph.params.weight or (None if is_new else False)
    # Again, as a column's kind decides how its cells are parsed.
    graph = read_graph(files, graph.params.replace(columns=kinds, keep=keep, weight=weight))
    graph = replace(graph, params=graph.params.replace(edge_columns=edge_kinds))
    split = SplitParams.load(path).as_dict()
    by_time = "time" in options.get("columns", {}).values() and split["strategy"] != "time"
    untimed = split["strategy"] == "time" and _loses_its_times(graph, options)
    if by_time:
        split |= {"strategy": "time"}
    elif untimed:
        split |= {"strategy": "fractions"} | dict.fromkeys(CUTOFFS)
    choices = choose(graph, **split)
    folds_section = _folds(choices, folds or FoldsParams.load(path).count)

    print(*(f"Column {change}" for change in changed.values()), *choices.prepared.lines(), sep="\n")
    if graph.parts is not None and choices.split_params.strategy != "given":
        print("The data's own split is not used. To use it, set split.strategy to given.")
    after = choices.prepared.params
    sections: Sections = {"prepare": after.as_dict(), "split": _split(choices)}
    sections["folds"] = folds_section
    if by_time or untimed or (before.task and _task(after) != _task(before)):
        print(
            "The task or the split has changed, so earlier scores do not compare.",
            goal(choices),
            sep="\n",
        )
        if after.is_about_links or before.is_about_links:
            sections |= choices.settings.as_dict()
        else:
            seen = choices.split["train"], choices.split["validation"]
            sections["train"] = choices.prepared.labelled.target.auto_settings(*seen)
        if by_time or untimed:
            sections.setdefault("context", {})["positions"] = choices.settings.context.positions
        sections["gate"] = _gate(choices)
    update_params(sections, path)


def _loses_its_times(graph: Graph, options: dict[str, Any]) -> bool:
    """Has --ignore or --column left no column to split by time?"""
    return bool(options.get("columns")) and not any(time_columns(graph))


def data_files(folder: Path) -> DataFiles:
    paths = DataParams.load(folder / layout.PARAMS).paths()
    return {role: folder / path for role, path in paths.items()}


def _task(params: PrepareParams) -> object:
    return (
        params.task,
        params.label,
        params.relation,
        params.directed,
        sorted(map(str, params.classes)),
    )


def _amended(params: PrepareParams, options: dict[str, Any]) -> PrepareParams:
    """Options add to the lists and tables of `params`, and replace its other values."""
    if any(
        options.get(key, old) != old
        for key, old in [("label", params.label), ("task", params.task)]
    ):
        params = params.replace(task=None, classes=[], unlabelled=[])
        if PrepareParams.parse({"task": options.get("task")}).is_about_links:
            params = params.replace(label=None)
        else:
            params = params.replace(relation=None, directed=None)
    merged = params.as_dict()
    for key, value in options.items():
        if isinstance(value, list) and key != "label":
            value = [*merged[key], *value]
        merged[key] = merged[key] | value if isinstance(value, dict) else value
    return PrepareParams.parse(merged)


def _split(choices: Choices) -> dict[str, Any]:
    return {
        key: getattr(choices.split_params, key)
        for key in ("strategy", *CUTOFFS, *choices.prepared.task.unit.split_options)
    }


def _folds(choices: Choices, count: int | str) -> dict[str, Any]:
    params = FoldsParams.parse({"count": count})
    if params.count:
        check_folds(choices.prepared.task, choices.split_params)
    return params.as_dict()


def _gate(choices: Choices) -> dict[str, Any]:
    gate, line = pilot_gate(choices)
    print(line)
    return gate
