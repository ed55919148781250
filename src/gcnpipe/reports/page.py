"""Fill the report's template."""

import platform
from importlib.metadata import version
from typing import Any

import jinja2

from gcnpipe.reports import charts
from gcnpipe.reports.diagnoses import diagnose
from gcnpipe.reports.filters import FILTERS, fitting_cards
from gcnpipe.reports.listings import Listing
from gcnpipe.reports.periods import by_period
from gcnpipe.reports.privacy import without_paths
from gcnpipe.reports.results import Results
from gcnpipe.reports.schema_drawing import SchemaDrawing
from gcnpipe.reports.sections import SECTIONS
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.splits import FOR_A_SCORE, NO_SCORE
from gcnpipe.tasks.target import Target

PACKAGES = ("gcnpipe", "torch", "numpy", "scipy", "lightgbm")


def render(results: Results[Target], lists: dict[str, Listing]) -> str:
    target, metric = results.target, results.metric
    periods = [] if results.unit.is_pair else by_period(results)
    sections = {name: lists.get(name) or SECTIONS[name](results) for name in results.sections}
    return _render(
        "report.html",
        vars(results),
        words=target.presentation,
        plural=results.plural,
        outcome=results.outcome,
        metric=metric,
        interval=target.interval(metric, results.split["test"].targets, results.test_answers),
        validation=results.validation,
        rivals=results.rivals,
        best_baseline=results.best_baseline,
        diagnoses=diagnose(results, periods),
        periods=periods,
        subjects=results.subjects,
        curves=charts.curves(results.curves, results.train["best_epoch"]),
        sections={name: section for name, section in sections.items() if section},
        versions={"python": platform.python_version()} | {name: version(name) for name in PACKAGES},
    )


def render_unscored(known: dict[str, Any]) -> str:
    """For a model with no held-out label. `known` has data, params, sets, unit and cards."""
    return _render(
        "unscored.html", known, plural=known["unit"].plural, reason=NO_SCORE, remedy=FOR_A_SCORE
    )


def _render(template: str, known: dict[str, Any], **more: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gcnpipe.reports", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= FILTERS
    params, sets, cards = without_paths(known["params"]), known["sets"], known["cards"]
    more |= {
        "params": params,
        "metrics": METRICS,
        "drawing": sets and SchemaDrawing.of(sets),
        "listed": cards and fitting_cards(cards),
    }
    return environment.get_template(template).render(known | more)
