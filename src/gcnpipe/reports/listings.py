"""The lists that a person works through, which the report shows and also writes as CSV files."""

import csv
import io
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gcnpipe.core.spreadsheet import escape_formula
from gcnpipe.data import neighbours
from gcnpipe.evaluation import review
from gcnpipe.reports.results import Results
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.quantity.target import Quantity

LISTED = 50


class Listing(NamedTuple):
    header: list[str]
    rows: list[list[str]]  # the most pressing first
    is_cut: bool  # are there more?

    @classmethod
    def of(cls, header: list[str], rows: list[list[Any]]) -> Listing:
        """From up to one row more than are listed."""
        return cls(header, [list(map(str, row)) for row in rows[:LISTED]], len(rows) > LISTED)

    def as_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
        writer.writerows(map(escape_formula, row) for row in [self.header, *self.rows])
        return text.getvalue()


def to_label(results: Results[NamedTarget]) -> Listing:
    """Nodes with no label or, if all have one, nodes whose label the split leaves unused."""
    target, taken = results.target, results.labelled
    if len(taken) == len(results.subjects):
        taken = np.concatenate([part.nodes for part in results.split.values()])
    wanted = np.setdiff1d(results.subjects, taken)
    nodes = review.worth_labelling(
        results.adjacency, target, results.predictions, wanted, LISTED + 1
    )
    degrees, rows = neighbours.degrees(results.adjacency, nodes), []
    for node, degree, values in zip(nodes, degrees, results.answers(nodes).values, strict=True):
        torn = abs(values - 0.5).argsort(kind="stable")[:1]  # of several labels, the least certain
        if target.is_one_class:
            torn = (-values).argsort(kind="stable")[:2]
        guesses = [cell for n in torn for cell in (target.names[n], f"{values[n]:.0%}")]
        rows.append([results.ids[node], degree, *guesses])
    header = ["could be", "probability", "or", "its probability"]
    header = header if target.is_one_class else ["may have", "probability"]
    return Listing.of(["ID", "neighbours", *header], rows)


def suspects(results: Results[NamedTarget]) -> Listing:
    model, names = (results.target, results.predictions), results.target.names
    seen = results.split["train"], results.split["validation"]
    rows = [
        [results.ids[each.node], names[each.label], names[each.likelier]]
        + ["" if x is None else f"{x:.1%}" for x in (each.model_support, each.neighbour_support)]
        for each in review.find_suspects(
            results.adjacency, *model, *seen, LISTED + 1, results.subjects
        )
    ]
    header = [
        "ID",
        "labelled as",
        "looks like",
        "model's support for the label",
        "neighbours' support",
    ]
    return Listing.of(header, rows)


def misses(results: Results[Quantity]) -> Listing:
    target = results.target
    worst = review.largest_misses(target, results.predictions, results.split["train"], LISTED + 1)
    answers = results.answers(worst.nodes)
    numbers = np.column_stack([worst.targets, answers.predicted, *target.bounds(answers)])
    rows = [
        [results.ids[node], *(target.format_value(x) if np.isfinite(x) else "" for x in row)]
        for node, row in zip(worst.nodes, numbers, strict=True)
    ]
    return Listing.of(["ID", "labelled as", "predicted", "interval from", "to"], rows)


LISTS: dict[str, Callable[[Results[Any]], Listing]] = {
    "to_label": to_label,
    "suspects": suspects,
    "misses": misses,
}


def listings(results: Results[Any]) -> dict[str, Listing]:
    return {name: LISTS[name](results) for name in results.sections if name in LISTS}
