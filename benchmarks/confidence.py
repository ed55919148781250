"""How honest are the probabilities, the verdicts of `gcnpipe compare` and the floor of `init`?

python -m benchmarks.confidence [probabilities] [comparisons] [floors]
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from benchmarks import datasets
from gcnpipe import steps
from gcnpipe.evaluation.comparison import differences, verdict
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.evaluation.record import Record
from gcnpipe.project.floor import pilot_gate
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.reliability import Reliability

STRATEGIES = {"cora": "classic", "citeseer": "classic", "tolokers": "given"}


def choices_of(name: str, number: int) -> steps.Choices:
    """The classic split gets the default model, and any other the `general` GCN."""
    strategy = STRATEGIES.get(name, "fractions")
    choices = datasets.choose(name, strategy=strategy, seed=number, mask=number)
    chosen = Settings.parse({}) if strategy == "classic" else datasets.general_gcn(choices)
    return replace(choices, settings=chosen)


@lru_cache(maxsize=4)
def fitted(name: str, number: int, kind: str = "gcn", **train: int) -> steps.Fitted:
    """Always one run."""
    choices = choices_of(name, number)
    sections = choices.settings.as_dict()
    sections["model"]["kind"] = kind
    sections["train"] |= {"runs": 1} | train
    return steps.fit(choices, Settings.parse(sections), CalibrateParams())


def metrics_of(name: str, number: int, **changes) -> dict:
    fit = fitted(name, number, **changes)
    return steps.evaluate(fit.target, fit.predictions, choices_of(name, number).split["test"])


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def probabilities() -> None:
    row(
        "graph",
        "accuracy",
        "rarest class, raw",
        "calibrated",
        "error, raw",
        "calibrated",
        "coverage",
        "set size",
    )
    for name, splits in {"cora": 20, "citeseer": 20, "tolokers": 10, "rare": 10, "3%": 10}.items():
        found = []
        for number in range(splits):
            fit, metrics = fitted(name, number), metrics_of(name, number)
            test = choices_of(name, number).split["test"]
            counts = np.bincount(test.targets)
            raw, rarest = fit.target.answer(fit.predictions, test.nodes).means, counts.argmin()
            sums = raw[:, rarest].sum(), [*metrics["per_class"].values()][rarest]["expected"]
            after = [metrics[key] for key in ("calibration_error", "coverage", "mean_set_size")]
            before = Reliability.of(test.targets, raw).error
            found.append([metrics["accuracy"], *(np.array(sums) / counts[rarest]), before, *after])
        row(name, *(f"{mean:.3f}" for mean in np.mean(found, axis=0)))


def comparisons() -> None:
    """Each pair has its own split, and no seed is used twice."""
    row("graph", "the GCN changed to", "better", "within noise", "worse")
    for (name, pairs), kind in product({"3%": 100, "cora": 20}.items(), ("gcn", "mlp")):
        tally: Counter[str] = Counter()
        for pair in range(pairs if kind == "gcn" else 20):
            fits = fitted(name, pair, seed=2 * pair), fitted(name, pair, kind, seed=2 * pair + 1)
            split = choices_of(name, pair).split
            records = (Record.of(f.target, f.predictions, split, "validation", name) for f in fits)
            tally[verdict(differences(*records))] += 1
        change = "another seed" if kind == "gcn" else "an MLP"
        row(name, change, *(tally[key] for key in ("better", "within noise", "worse")))


def floors() -> None:
    """How many of ten splits pass the gate."""
    row("graph", "mean floor", "mean score", "the model", "an MLP", "one epoch")
    for name in ("cora", "airports", "polblogs", "3%"):
        found = []
        for number in range(10):
            gate = GateParams.parse(pilot_gate(choices_of(name, number))[0])
            [(metric, floor, _)] = gate.limits()
            runs = [metrics_of(name, number, **c) for c in ({}, {"kind": "mlp"}, {"epochs": 1})]
            found.append([floor, runs[0][metric], *(not shortfalls(run, gate) for run in runs)])
        means, passes = np.mean(found, 0)[:2], np.sum(found, 0, int)[2:]
        row(name, *(f"{mean:.2f}" for mean in means), *passes)


TABLES = {table.__name__: table for table in (probabilities, comparisons, floors)}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
