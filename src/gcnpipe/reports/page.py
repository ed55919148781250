"""Fill the report's template. Each list is capped, so the page stays small on any graph."""

import json
import platform
import re
from base64 import b64encode
from importlib.metadata import version
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from gcnpipe.data.arrays import Array
from gcnpipe.evaluation import review
from gcnpipe.reports import diagnoses, embedding, plots
from gcnpipe.reports.results import Results
from gcnpipe.tasks import formulas
from gcnpipe.tasks.formulas import METRIC_NAMES
from gcnpipe.tasks.intervals import effective_nodes, interval
from gcnpipe.tasks.reliability import Reliability

LISTED_NODES = 50
LISTED_CLASSES = 500
LONGEST_TEXT = 100  # characters: escaped, a map full of such IDs is still under 2 MB
PACKAGES = ("gcnpipe", "torch", "numpy", "scipy", "scikit-learn")
BASELINE_NAMES = {
    "label_propagation": "label propagation",
    "features_only": "features only",
    "majority": "majority class",
}


def headline(results: Results) -> str:
    """The result in one line, for the console."""
    metric, best = results.metric, results.best_baseline
    ours, theirs = results.test[metric], results.baselines[best]["test"][metric]
    return (
        f"Test {METRIC_NAMES[metric]} {ours:.1%}, against {theirs:.1%} for the best baseline, "
        f"{BASELINE_NAMES[best]}."
    )


def render(results: Results) -> str:
    train, validation, test = (results.split[name] for name in ("train", "validation", "test"))
    probabilities = results.probabilities(test.nodes)
    predicted = results.calibration.decide(probabilities)
    confusion = formulas.confusion(test.targets, predicted, len(results.classes))
    degrees = review.degrees(results.adjacency, test.nodes)
    metric, counts = results.metric, results.data["class_counts"]
    largest = np.argsort([-counts[name] for name in results.classes], kind="stable")
    template = _environment().get_template("report.html")
    return template.render(
        vars(results),
        metric=metric,
        interval=interval(metric, results.test[metric], test.targets),
        validation=results.validation,
        rivals=BASELINE_NAMES,
        metric_names=METRIC_NAMES,
        best_baseline=results.best_baseline,
        diagnoses=_diagnose(results),
        listed_classes=largest[:LISTED_CLASSES],
        curves_figure=plots.curves(results.curves, results.train["best_epoch"]),
        stacked_curves_figure=plots.curves(results.curves, results.train["best_epoch"], True),
        confusion_figure=plots.confusion(confusion, results.classes),
        reliability_figure=plots.reliability(
            Reliability.of(test.targets, probabilities),
            results.classes,
            results.calibration.positive,
        ),
        by_degree=accuracy_by_degree(degrees, predicted == test.targets),
        legend_classes=embedding.LEGEND_CLASSES,
        to_label=_to_label(results),
        suspects=review.find_suspects(
            results.adjacency, results.scores, train, validation, LISTED_NODES
        ),
        versions={"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
    )


def accuracy_by_degree(degrees: Array, right: Array) -> list[dict[str, Any]]:
    """One row for each band of 0, 1, 2-3, 4-7, ... neighbours that holds a node."""
    _, bands = np.frexp(degrees)  # the number of binary digits
    nodes, hits = np.bincount(bands), np.bincount(bands, right)
    return [
        {
            "band": f"{2 ** (band - 1):,}–{2**band - 1:,}" if band > 1 else str(band),
            "nodes": nodes[band],
            "accuracy": hits[band] / nodes[band],
        }
        for band in np.flatnonzero(nodes)
    ]


def _diagnose(results: Results) -> list[diagnoses.Diagnosis]:
    part, ours = results.split["validation"], results.validation
    theirs = results.baselines["features_only"]["validation"]
    metric, predicted = (
        results.metric,
        results.calibration.decide(results.probabilities(part.nodes)),
    )
    nodes = effective_nodes(metric, ours[metric], part.targets)
    found = [
        diagnoses.graph_helps(ours[metric], theirs[metric], METRIC_NAMES[metric], nodes),
        diagnoses.classes_stay_apart(part.targets, predicted, results.classes),
        diagnoses.training_got_going(results.curves, results.train["best_epoch"]),
        diagnoses.enough_validation(part.targets, metric, ours[metric], len(results.classes)),
    ]
    return sorted(found, key=lambda diagnosis: diagnosis.remedy is None)


def _to_label(results: Results) -> list[dict[str, Any]]:
    """Nodes with no label or, if all have one, nodes whose label the split leaves unused."""
    wanted = results.unlabelled
    if not wanted.any():
        wanted = np.ones_like(wanted)
        wanted[np.concatenate([part.nodes for part in results.split.values()])] = False
    nodes = review.worth_labelling(
        results.adjacency, results.scores, np.flatnonzero(wanted), LISTED_NODES
    )
    degrees = review.degrees(results.adjacency, nodes)
    return [
        {"node": node, "degree": degree, "guesses": [(c, row[c]) for c in np.argsort(-row)[:2]]}
        for node, degree, row in zip(nodes, degrees, results.probabilities(nodes), strict=True)
    ]


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gcnpipe.reports", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "clip": _clip,
        "colour": embedding.class_colour,
        "picture": _picture,
        "setting": _setting,
    }
    return environment


def _clip(value: Any) -> str:
    """Cut from the middle, as long IDs tend to differ at their ends."""
    text, half = str(value), LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"


def _picture(figure: Figure) -> str:
    figure.set_dpi(180)  # sharp on dense screens
    return f"data:image/png;base64,{b64encode(plots.png(figure)).decode()}"


def _setting(value: Any) -> str:
    """A param as text. A report gets passed around, so a URL loses its login and its query."""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False, default=str)
    return re.sub(r"://(?:[^/]*@)?([^?#]*).*", r"://\1", value)
