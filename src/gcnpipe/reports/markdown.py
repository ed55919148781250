"""Two revisions side by side, as Markdown that also reads well in a terminal."""

import json
from math import inf, isfinite
from typing import Any

from gcnpipe.evaluation.comparison import Difference, verdict
from gcnpipe.evaluation.record import Record, Revision
from gcnpipe.tasks.metrics import METRICS

HEADLINES = {"better": "Better than", "worse": "Worse than", "within noise": "Within noise of"}
CAVEATS = {
    "data": "**The data differ:** the edges or the encoded features are not the same.",
    "train": "**The split or the labels differ:** the models learnt from different examples.",
    "judged": "**The split or the labels differ:** the models are scored on different examples, "
    "so the intervals are not paired.",
}


def markdown(
    base: Revision, new: Revision, part: str, found: dict[str, Difference], metric: str | None
) -> str:
    before, after, name = base.records[part], new.records[part], _code(base.name)
    scores = [_row(key, difference) for key, difference in found.items()]
    params = [
        [_code(key), *(_code(r.params[key]) if key in r.params else "not set" for r in (base, new))]
        for key in base.params | new.params
        if base.params.get(key, ...) != new.params.get(key, ...)
    ]
    blocks = [
        f"## {HEADLINES[verdict(found, metric)]} {name}" + (f" in {metric}" if metric else ""),
        *(CAVEATS[key] for key, digest in after.digests.items() if before.digests[key] != digest),
        _table(["metric", name, new.name, "change", "95% interval", "verdict"], scores),
        f"Scored on {after.nodes:,} {part} examples. "
        f"The intervals hold all at once, 95% of the time. {_seed_note(before, after)}",
        _table(["param", name, new.name], params) if params else "No params changed.",
    ]
    return "\n\n".join(blocks)


def _row(name: str, difference: Difference) -> list[str]:
    """A share changes by points, and any other metric in its own unit."""
    change, margin, metric = difference.change, difference.margin, METRICS[name]
    least, most = (-1, 1) if metric.kind == "share" else (-inf, inf)
    steps = change, max(change - margin, least), min(change + margin, most)
    if metric.kind == "share":
        before, after = f"{difference.before:.2%}", f"{difference.after:.2%}"
        step, low, high = (f"{100 * value:+.2f}" for value in steps)
        step += " points"
    else:
        before, after = metric.format(difference.before), metric.format(difference.after)
        step, low, high = ("+" * (value >= 0) + metric.format(value) for value in steps)
    span = f"{low} to {high}" if isfinite(margin) else "too few examples"
    return [name, before, after, step, span, difference.verdict]


def _seed_note(before: Record, after: Record) -> str:
    if min(before.runs, after.runs) == 1:
        return "They allow for a typical spread between seeds; `train.runs` measures it."
    return f"They allow for the spread between seeds ({before.runs} and {after.runs} runs)."


def _code(value: Any) -> str:
    """A code span on one line, which nothing in `value` can end, nor its table cell."""
    text = json.dumps(value, ensure_ascii=False, default=str)
    text = text[1:-1] if value and isinstance(value, str) else text
    return "`" + text.replace("`", r"\u0060").replace("|", r"\u007c") + "`"


def _table(header: list[str], rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    lines = [header, ["-" * width for width in widths], *rows]
    return "\n".join(
        f"| {' | '.join(map(str.ljust, line, widths, strict=False))} |" for line in lines
    )
