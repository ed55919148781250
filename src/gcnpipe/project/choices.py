"""Look at a user's graph and choose its settings. No choice reads a test label."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import some
from gcnpipe.graph.columns import PrepareParams
from gcnpipe.graph.graph import Graph
from gcnpipe.preprocessing.columns.column import Columns
from gcnpipe.preprocessing.columns.kinds import column_kinds
from gcnpipe.preprocessing.encoders import Encoders
from gcnpipe.preprocessing.leaks import restating_columns
from gcnpipe.preprocessing.split import SplitParams, make_split
from gcnpipe.preprocessing.summary import summarize
from gcnpipe.tuning.suited import suited_settings, suited_strategy

MOST_LISTED = 100  # columns; in a wider table, plain numbers go without saying
GATE_MARGIN = 0.1  # how far from guessing towards a perfect score a model must get


@dataclass(frozen=True)
class Choices:
    params: dict[str, dict[str, Any]]  # {section: {key: value}}
    notes: list[str]  # what was found and chosen, as lines to print


def choose(graph: Graph, params: PrepareParams) -> Choices:
    strategy = suited_strategy(graph)
    split = make_split(graph.labels, graph.ids, graph.parts, SplitParams(strategy=strategy))
    seen = np.union1d(split["train"].nodes, split["validation"].nodes)
    labels = graph.labels[seen]

    columns = Columns(graph)
    kinds = column_kinds(columns, params.columns)
    leaks = restating_columns(columns, seen, labels, kinds, params.columns)
    kinds |= dict.fromkeys(leaks, "ignore")
    encoders, features = Encoders.fit(graph, columns, kinds)
    listed = {n: kind for n, kind in kinds.items() if kind != "number" or len(kinds) <= MOST_LISTED}

    settings = suited_settings(features, split["train"], split["validation"])
    scaling, weights, select = (
        settings.normalize.features,
        settings.train.class_weights,
        settings.train.select,
    )
    metric, floor = _gate(labels, select)
    gate: dict[str, Any] = {"min_accuracy": None, "at_least": {metric: floor}}
    if metric == "accuracy":
        gate = {"min_accuracy": floor, "at_least": {}}
    chosen: dict[str, dict[str, Any]] = settings.as_dict() | {
        "prepare": {"columns": listed},
        "split": {"strategy": strategy},
        "gate": gate,
    }
    origin = ", derived from the edges" if encoders.structure else ""
    split_note = "the data's own" if strategy == "given" else "stratified fractions"
    notes = [
        *_findings(summarize(graph, features)),
        *graph.notes,
        *_column_notes(kinds, leaks),
        f"Features: {features.shape[1]:,}{origin}; row scaling: {scaling}",
        f"Split: {split_note}; " + ", ".join(f"{len(p):,} {name}" for name, p in split.items()),
        f"Training: class weights {weights}, best epoch by validation {select}",
        f"Gate: test {metric} of at least {floor}",
    ]
    return Choices(chosen, notes)


def _gate(labels: Array, select: str) -> tuple[str, float]:
    """A metric, and a floor on it that always answering the largest class would miss."""
    sizes = np.unique(labels, return_counts=True)[1]
    guessing = {
        "accuracy": sizes.max() / len(labels),
        "balanced_accuracy": 1 / len(sizes),
        "roc_auc": 0.5,
    }
    metric = select if select in guessing else "accuracy"
    floor = guessing[metric] + GATE_MARGIN * (1 - guessing[metric])
    return metric, math.floor(round(100 * floor, 6)) / 100


def _findings(found: dict[str, Any]) -> list[str]:
    oddities = ["duplicate_edges", "self_loops", "edges_to_absent_nodes", "isolated_nodes"]
    odd = "".join(f"; {key.replace('_', ' ')}: {found[key]:,}" for key in oddities if found[key])
    classes = [f"{name} ({count:,})" for name, count in found["class_counts"].items()]
    return [
        f"Nodes: {found['nodes']:,}, of which {found['labelled_nodes']:,} are labelled",
        f"Edges: {found['edge_rows']:,}{odd}",
        f"Classes: {some(classes)}",
    ]


def _column_notes(kinds: dict[str, str], leaks: list[str]) -> list[str]:
    groups: dict[str, list[str]] = {}
    for name, kind in kinds.items():
        if name not in leaks:
            groups.setdefault(kind, []).append(name)
    titles = {"ignore": "Columns ignored, as IDs, constants or on request"}
    notes = [f"{titles.get(k, f'Columns of kind {k}')}: {some(v)}" for k, v in groups.items()]
    return notes + [f"Column {name!r} restates the label, so it is ignored" for name in leaks]
