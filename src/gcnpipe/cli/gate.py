"""`gcnpipe gate`: fail when the model is too weak, or its recorded metrics are not true."""

import sys
from pathlib import Path

lazy from gcnpipe.core import layout
lazy from gcnpipe.evaluation.gate import GateParams, disagreement, flatten, remedy, shortfalls
lazy from gcnpipe.project.recompute import read_run, recompute
lazy from gcnpipe.tasks.metrics import format_number


def gate() -> None:
    """Recompute the metrics, and fail if they miss a limit or the recorded ones."""
    params = GateParams.load()
    recorded = read_run(Path())
    print("Running the pipeline again in a scratch copy...", flush=True)
    fresh = recompute(Path())

    test = fresh.metrics[layout.TEST_METRICS.as_posix()]
    failures = shortfalls(test, params)
    if untrue := disagreement(recorded, fresh, params.tolerance):
        failures.append(f"{untrue} {remedy(recorded)}")
    if failures:
        sys.exit("\n".join(f"gate failed: {failure}" for failure in failures))

    for name, bound, kind in params.limits():
        print(f"{name} is {format_number(flatten(test)[name])}; the {kind} is {bound}.")
    exact = recorded.metrics == fresh.metrics
    print(f"Gate passed. The recorded metrics {'are exact' if exact else 'are within tolerance'}.")
