"""The sections that a target may name: what each template in assets/sections is filled with."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gcnpipe.data import neighbours
from gcnpipe.data.adjacency import link_matrices
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES
from gcnpipe.reports import charts
from gcnpipe.reports.colours import LEGEND_CLASSES, group_colours
from gcnpipe.reports.results import Results
from gcnpipe.reports.wording import shorten
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.ranking import read_at_k
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Target

MATRIX_CLASSES = 40
THRESHOLDS = np.r_[1:10, 10:1000:10, 995, 999] / 1000
LISTED_CLASSES = 500
DRAWN_NODES = 2000

Section = dict[str, Any]


# For any target


def degrees(results: Results[Target]) -> Section:
    target, test, answers = results.target, results.split["test"], results.test_answers
    metric, rows = target.presentation.degree_metric, []
    if results.unit.is_pair:  # by the training links, or the hidden ones themselves might count
        (links,) = link_matrices(results.split["train"].targets, None, len(results.ids), False)
        counts = np.diff(links.indptr)[test.targets[:, 0]]
    else:
        counts = neighbours.degrees(results.adjacency, test.nodes)
    for band, members in degree_bands(counts).items():
        score = target.measure(metric, test.targets[members], answers[members])
        rows.append({"band": band, "nodes": len(members), "score": score})
    return {"rows": rows}


def degree_bands(degrees: Array) -> dict[str, Array]:
    """The rows in each band of 0, 1, 2-3, 4-7, ... neighbours that holds any."""
    _, digits = np.frexp(degrees)  # binary ones
    return {
        f"{2 ** (n - 1):,}–{2**n - 1:,}" if n > 1 else str(n): np.flatnonzero(digits == n)
        for n in np.unique(digits).tolist()
    }


def embedding_map(results: Results[Target]) -> Section:
    assert results.embedding_map is not None
    groups = results.target.groups(results.answers(results.embedding_map.nodes))
    return {"groups": groups, "colours": group_colours(groups), "legend_size": LEGEND_CLASSES}


# For classes and labels


def threshold(results: Results[NamedTarget]) -> Section:
    """What each threshold would catch of the sought class, and at how many false alarms."""
    target = results.target
    if (output := target.sought) is None:
        return {}
    current = results.test["per_class"][target.names[output]]["threshold"]
    levels = np.unique(np.r_[THRESHOLDS, current])
    parts = {}
    for name in PART_NAMES[1:]:
        answers = results.answers(results.split[name].nodes)
        truth = target.has(results.split[name].targets, output)
        caught, alarms = (
            len(values) - np.sort(values).searchsorted(levels.astype(np.float32))
            for values in (answers.values[truth, output], answers.values[~truth, output])
        )
        parts[name] = {
            "cases": int(truth.sum()),
            "caught": caught.tolist(),
            "alarms": alarms.tolist(),
        }
    shown, start = parts["validation"], int(levels.searchsorted(current))
    alarms, caught = np.array(shown["alarms"]), np.array(shown["caught"])
    across = charts.Axis.counting(
        "false alarms", min(alarms.max(), max(3 * caught.max(), 2 * alarms[start]))
    )
    visible = alarms <= across.high
    series = [
        charts.Series("", "first", alarms[visible], caught[visible]),
        charts.Series("", "second chosen", alarms[[start]], caught[[start]], 6),
    ]
    up = charts.Axis.counting("", caught.max())
    return {
        "name": target.names[output],
        "chart": charts.Chart("Found, on validation", across, up, series),
        "steps": {
            "levels": levels.tolist(),
            "start": start,
            "parts": parts,
            "ends": [across.high, up.high],
        },
    }


def queue(results: Results[NamedTarget]) -> Section:
    test = results.test
    if results.target.sought is None or not (rows := read_at_k(test)):
        return {}
    return {"rows": rows, "positives": test["per_class"][test["queue_class"]]["support"]}


def classes(results: Results[NamedTarget]) -> Section:
    sizes = np.array([results.data["class_counts"][name] for name in results.target.names])
    return {"listed": np.argsort(-sizes, kind="stable")[:LISTED_CLASSES], "thresholds": False}


def labels(results: Results[NamedTarget]) -> Section:
    return classes(results) | {"thresholds": True}


def mistakes(results: Results[NamedTarget]) -> Section:
    """Of many classes, the matrix holds the largest, and a list the commonest mistakes."""
    target, truth, answers = results.target, results.split["test"].targets, results.test_answers
    counts, _ = target.confusion(truth, answers)
    shown = np.sort(np.argsort(-counts.sum(1), kind="stable")[:MATRIX_CLASSES])
    wrong = np.argwhere(counts * ~np.eye(len(counts), dtype=bool))
    wrong = wrong[np.argsort(-counts[*wrong.T], kind="stable")[:10]]
    sought, bins = target.sought, Reliability.of(truth, answers.values)
    name = (
        f"the {target.presentation.noun}"
        if sought is None
        else f"“{shorten(target.names[sought])}”"
    )
    return {
        "counts": counts,
        "totals": counts.sum(1).clip(1),
        "shown": shown,
        "commonest": wrong if len(counts) > 10 else [],
        "reliability": charts.reliability(bins, slice(None) if sought is None else [sought], name),
    }


# For a quantity


def fit(results: Results[Quantity]) -> Section:
    target, test, answers = results.target, results.split["test"], results.test_answers
    (lower, upper), bands = target.bounds(answers), target.groups(answers)
    held = (lower <= test.targets) & (test.targets <= upper)
    rows = [
        {
            "band": name,
            "nodes": np.count_nonzero(members),
            "width": np.median((upper - lower)[members]),
            "coverage": held[members].mean(),
        }
        for number, name in enumerate(bands.names)
        if (members := bands.members == number).any()
    ]
    drawn = test.sample(DRAWN_NODES, np.random.default_rng(0))
    figure = charts.predicted_against_true(target, drawn.targets, results.answers(drawn.nodes))
    return {"rows": rows, "figure": figure, "drawn": len(drawn)}


# For links


def ranks(results: Results[Target]) -> Section:
    found = results.test_answers.predicted
    return {"rows": {count: (found <= count).mean() for count in (1, 3, 10, 30)}}


SECTIONS: dict[str, Callable[[Results[Any]], Section]] = {
    "degrees": degrees,
    "embedding": embedding_map,
    "threshold": threshold,
    "queue": queue,
    "classes": classes,
    "labels": labels,
    "mistakes": mistakes,
    "swaps": mistakes,
    "fit": fit,
    "ranks": ranks,
}
