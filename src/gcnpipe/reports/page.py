"""Fill the report's template. Each list is capped, so the page stays small on any graph."""

import json
import platform
import re
from base64 import b64encode
from importlib.metadata import version
from pathlib import PureWindowsPath
from typing import Any

import jinja2
import msgspec
from jinja2.utils import htmlsafe_json_dumps

from gcnpipe.prediction.cards import Cards
from gcnpipe.reports import charts
from gcnpipe.reports.colours import class_colour
from gcnpipe.reports.diagnoses import diagnose
from gcnpipe.reports.listings import Listing, listings
from gcnpipe.reports.periods import by_period
from gcnpipe.reports.results import Results
from gcnpipe.reports.schema_drawing import SchemaDrawing
from gcnpipe.reports.sections import SECTIONS
from gcnpipe.reports.wording import sentence_case
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.splits import FOR_A_SCORE, NO_SCORE
from gcnpipe.tasks.target import Target

LONGEST_TEXT = 100  # characters: escaped, a map full of such IDs is still under 1 MB
CARD_BYTES = 2_500_000
PACKAGES = ("gcnpipe", "torch", "numpy", "scipy", "lightgbm")


def headline(results: Results[Target]) -> str:
    """The result in one line, for the console."""
    name, best = results.metric, results.best_baseline
    metric = METRICS[name]
    ours, theirs = map(metric.format, (results.test[name], results.baselines[best]["test"][name]))
    return (
        f"Test {metric.title} {ours}, against {theirs} for the best baseline, "
        f"{results.rivals[best]}.{' Lower is better.' if metric.sign < 0 else ''}"
    )


def render(results: Results[Target], lists: dict[str, Listing] | None = None) -> str:
    target, metric = results.target, results.metric
    periods = [] if results.unit.is_pair else by_period(results)
    lists = listings(results) if lists is None else lists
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
    environment.filters |= {
        "number": "{:,}".format,
        "percent": "{:.1%}".format,
        "sentence": sentence_case,
        "clip": _clip,
        "colour": class_colour,
        "download": _download,
        "setting": _setting,
    }
    params, sets, cards = _without_paths(known["params"]), known["sets"], known["cards"]
    more |= {
        "params": params,
        "metrics": METRICS,
        "drawing": sets and SchemaDrawing.of(sets),
        "listed": cards and _listed(cards),
    }
    return environment.get_template(template).render(known | more)


def _listed(cards: Cards) -> list[Any]:
    """As many as fit the page."""
    rows, size = [], 0
    for card in msgspec.to_builtins(cards.rows):
        row = [
            _clip(c) if isinstance(c, str) else c if isinstance(c, int) else [*map(_clip, c)]
            for c in card
        ]
        if (size := size + len(htmlsafe_json_dumps(row))) > CARD_BYTES:
            break
        rows.append(row)
    return rows


def _clip(value: Any) -> str:
    """Cut from the middle, as long IDs tend to differ at their ends."""
    text, half = str(value), LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"


def _download(listing: Listing) -> str:
    """With a byte order mark, without which Excel misreads other scripts."""
    return f"data:text/csv;base64,{b64encode(listing.as_csv().encode('utf-8-sig')).decode()}"


def _without_paths(params: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A report gets passed around. So a file keeps only its name, and a URL loses its login."""
    data, prepare = dict(params.get("data", {})), dict(params.get("prepare", {}))
    if data.get("files"):
        data["files"] = {key: PureWindowsPath(path).name for key, path in data["files"].items()}
    source = str(data.get("source", "files"))
    data["source"] = re.sub(r"^file:.*/", "", re.sub(r"://(?:[^/]*@)?([^?#]*).*", r"://\1", source))
    if not re.fullmatch(r"\w[\w.-]*(/[\w.@-]+)?", model := prepare.get("text_model") or "a"):
        prepare["text_model"] = PureWindowsPath(model).name
    return params | {"data": data, "prepare": prepare}


def _setting(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
