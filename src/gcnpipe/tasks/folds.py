"""The folds of a cross-validation: the data's own, or ones dealt class by class."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, Split
from gcnpipe.inputs.given_split import parts_of_folds
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.scores import mean_and_std
from gcnpipe.tasks.splits import Pool, SplitParams, split_nodes
from gcnpipe.tasks.task import Task


def check_folds(task: Task, params: SplitParams) -> None:
    remedy = "Leave out --folds, or set folds.count to 0."
    if task.links:
        raise UserError(f"Links are not cross-validated. {remedy}")
    if params.strategy == "time":
        raise UserError(f"Folds would mix earlier and later nodes. {remedy}")


def make_folds(
    task: Task,
    examples: Examples,
    ids: pa.Array,
    given: Array | None,
    params: SplitParams,
    count: int,
) -> Iterator[Split]:
    """The data's own splits serve if it has so many. Validation comes out of the training folds."""
    check_folds(task, params)
    strata = task.target.strata(examples.targets)
    if count > len(examples):
        raise UserError(f"folds.count is more than the {len(examples)} labels. Lower it.")
    if given is None or len(given) != count:
        pool = Pool(examples.nodes, strata, None, ids)
        dealt = np.concatenate(
            pool.by_class(np.argsort(pool.id_hashes(params.seed), kind="stable"))
        )
        fold = np.full(len(ids), -1)
        fold[examples.nodes[dealt]] = np.arange(len(dealt)) % count
        given = parts_of_folds(fold)
    for mask in range(count):
        yield split_nodes(examples, strata, ids, given, params.replace(strategy="given", mask=mask))


def summarize_folds(scores: list[dict[str, float]]) -> dict[str, Any]:
    """What metrics/folds.json holds: each metric's mean and standard deviation, and each fold's."""
    return {"folds": len(scores), **mean_and_std(scores), "each": scores}


def folds_in_words(summary: dict[str, Any]) -> str:
    found = [(METRICS[name], figures) for name, figures in summary.items() if name in METRICS]
    means = [f"{m.title} {m.format(f['mean'])} ± {m.format(f['std'])}" for m, f in found]
    return f"Over {summary['folds']} folds: {', '.join(means)}."
