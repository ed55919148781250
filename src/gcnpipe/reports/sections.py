"""The sections that a target may name: what each template in assets/sections is filled with."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.evaluation import review
from gcnpipe.reports import embedding, plots
from gcnpipe.reports.results import Results
from gcnpipe.reports.scatter import predicted_against_true
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.ranking import read_at_k
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Target

LISTED_NODES = 50
LISTED_CLASSES = 500
DRAWN_NODES = 3000

Section = dict[str, Any]


# For any target


def degrees(results: Results[Target]) -> Section:
    target, test, answers = results.target, results.split["test"], results.test_answers
    metric, rows = target.presentation.degree_metric, []
    nodes = test.targets[:, 0] if results.unit.is_pair else test.nodes
    for band, members in degree_bands(review.degrees(results.adjacency, nodes)).items():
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
    colours = embedding.group_colours(groups)
    return {"groups": groups, "colours": colours, "legend_size": embedding.LEGEND_CLASSES}


# For classes and labels


def queue(results: Results[NamedTarget]) -> Section:
    test = results.test
    if not (rows := read_at_k(test)):
        return {"rows": rows}
    return {"rows": rows, "positives": test["per_class"][test["queue_class"]]["support"]}


def classes(results: Results[NamedTarget]) -> Section:
    sizes = np.array([results.data["class_counts"][name] for name in results.target.names])
    return {"listed": np.argsort(-sizes, kind="stable")[:LISTED_CLASSES], "thresholds": False}


def labels(results: Results[NamedTarget]) -> Section:
    return classes(results) | {"thresholds": True}


def mistakes(results: Results[NamedTarget]) -> Section:
    target, truth, answers = results.target, results.split["test"].targets, results.test_answers
    words, name = target.presentation, results.test.get("positive_class")
    positive = None if name is None else target.names.index(name)
    bins = Reliability.of(truth, answers.values)
    return {
        "confusion": plots.confusion(*target.confusion(truth, answers), words.confusion),
        "reliability": plots.reliability(bins, target.names, positive, words.noun),
    }


def to_label(results: Results[NamedTarget]) -> Section:
    """Nodes with no label or, if all have one, nodes whose label the split leaves unused."""
    wanted = np.zeros(len(results.ids), bool)
    wanted[results.subjects] = True
    if len(results.labelled) < len(results.subjects):
        wanted[results.labelled] = False
    else:
        wanted[np.concatenate([part.nodes for part in results.split.values()])] = False
    nodes = review.worth_labelling(
        results.adjacency, results.target, results.predictions, np.flatnonzero(wanted), LISTED_NODES
    )
    counts = review.degrees(results.adjacency, nodes)
    rows = [
        {"node": node, "degree": degree, "guesses": [(c, row[c]) for c in np.argsort(-row)[:2]]}
        for node, degree, row in zip(nodes, counts, results.answers(nodes).values, strict=True)
    ]
    return {"rows": rows}


def suspects(results: Results[NamedTarget]) -> Section:
    model = results.target, results.predictions
    seen = results.split["train"], results.split["validation"]
    rows = review.find_suspects(results.adjacency, *model, *seen, LISTED_NODES, results.subjects)
    return {"rows": rows}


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
    figure = predicted_against_true(target, drawn.targets, results.answers(drawn.nodes))
    return {"rows": rows, "figure": figure, "drawn": len(drawn)}


def misses(results: Results[Quantity]) -> Section:
    target, train = results.target, results.split["train"]
    worst = review.largest_misses(target, results.predictions, train, LISTED_NODES)
    answers = results.answers(worst.nodes)
    rows = zip(worst.nodes, worst.targets, answers.predicted, *target.bounds(answers), strict=True)
    keys = "node", "label", "predicted", "lower", "upper"
    return {"rows": [dict(zip(keys, row, strict=True)) for row in rows]}


# For links


def ranks(results: Results[Target]) -> Section:
    found = results.test_answers.predicted
    return {"rows": {count: (found <= count).mean() for count in (1, 3, 10, 30)}}


OF_NEIGHBOURS = "degrees", "to_label", "suspects"  # which whole graphs do not have
SECTIONS: dict[str, Callable[[Results[Any]], Section]] = {
    "degrees": degrees,
    "embedding": embedding_map,
    "queue": queue,
    "classes": classes,
    "labels": labels,
    "mistakes": mistakes,
    "swaps": mistakes,
    "to_label": to_label,
    "suspects": suspects,
    "fit": fit,
    "misses": misses,
    "ranks": ranks,
}
