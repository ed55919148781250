"""Fill the report's template. Each list is capped, so the page stays small on any graph."""

import json
import platform
import re
from base64 import b64encode
from importlib.metadata import version
from typing import Any

import jinja2
from matplotlib.figure import Figure

from gcnpipe.data.linked import NodeSets
from gcnpipe.reports import embedding, plots
from gcnpipe.reports.diagnoses import diagnose
from gcnpipe.reports.periods import by_period
from gcnpipe.reports.results import Results
from gcnpipe.reports.schema_drawing import SchemaDrawing
from gcnpipe.reports.sections import OF_NEIGHBOURS, SECTIONS
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.splits import FOR_A_SCORE, NO_SCORE
from gcnpipe.tasks.target import Target

LONGEST_TEXT = 100  # characters: escaped, a map full of such IDs is still under 2 MB
PACKAGES = ("gcnpipe", "torch", "numpy", "scipy", "scikit-learn")


def headline(results: Results[Target]) -> str:
    """The result in one line, for the console."""
    name, best = results.metric, results.best_baseline
    metric = METRICS[name]
    ours, theirs = map(metric.format, (results.test[name], results.baselines[best]["test"][name]))
    return (
        f"Test {metric.title} {ours}, against {theirs} for the best baseline, "
        f"{results.rivals[best]}.{' Lower is better.' if metric.sign < 0 else ''}"
    )


def render(results: Results[Target]) -> str:
    target, metric, best_epoch = results.target, results.metric, results.train["best_epoch"]
    template = _environment().get_template("report.html")
    periods = [] if results.unit.is_pair else by_period(results)
    return template.render(
        vars(results),
        words=target.presentation,
        metrics=METRICS,
        metric=metric,
        interval=target.interval(metric, results.split["test"].targets, results.test_answers),
        validation=results.validation,
        rivals=results.rivals,
        best_baseline=results.best_baseline,
        diagnoses=diagnose(results, periods),
        periods=periods,
        subjects=results.subjects,
        drawing=results.sets and SchemaDrawing.of(results.sets),
        curves_figure=plots.curves(results.curves, best_epoch),
        stacked_curves_figure=plots.curves(results.curves, best_epoch, stacked=True),
        sections={
            name: SECTIONS[name](results)
            for name in target.presentation.sections
            if results.unit.has_neighbours or name not in OF_NEIGHBOURS
        },
        versions={"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
    )


def render_unscored(data: dict[str, Any], sets: NodeSets | None = None) -> str:
    """The page for a model with no held-out label. `data` is metrics/data.json."""
    template = _environment().get_template("unscored.html")
    drawing = sets and SchemaDrawing.of(sets)
    return template.render(
        data=data, sets=sets, drawing=drawing, reason=NO_SCORE, remedy=FOR_A_SCORE
    )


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
        "sentence": plots.sentence_case,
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
