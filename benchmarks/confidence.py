"""How honest are the probabilities, the verdicts of `gcnpipe compare` and the floor of `init`?

python -m benchmarks.confidence [probabilities] [comparisons] [floors]
"""

import sys
from collections import Counter
from functools import cache
from itertools import product

import numpy as np
from gcnpipe.evaluation.metrics import evaluate

from benchmarks import datasets
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation.comparison import differences, verdict
from gcnpipe.evaluation.gate import GateParams, shortfalls
from gcnpipe.evaluation.record import Record
from gcnpipe.project.floor import pilot_gate
from gcnpipe.settings.defaults import auto_settings
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.training.fit import fit

# The classic split gets the default model, and any other the settings of `init`; always one run.
STRATEGIES = {"cora": "classic", "citeseer": "classic", "tolokers": "given"}


def split_of(name: str, number: int) -> dict:
    return {"strategy": STRATEGIES.get(name, "fractions"), "seed": number, "mask": number}


def settings_of(name: str, parts: dict[PartName, Examples]) -> Settings:
    if STRATEGIES.get(name) == "classic":
        return Settings.parse({})
    return auto_settings(datasets.load(name).features, parts["train"], parts["validation"])


@cache
def trained(
    name: str, number: int, kind: str = "gcn", **train: int
) -> tuple[Predictions, Calibration, dict[PartName, Examples]]:
    parts = datasets.split_of(name, SplitParams.parse(split_of(name, number)))
    sections = settings_of(name, parts).as_dict()
    sections["model"]["kind"] = kind
    sections["train"] |= {"runs": 1} | train
    task, _ = datasets.task_for(name, split=split_of(name, number), **sections)
    scores = fit(task).scores
    goal = Goal.of(task.train, task.validation, task.classes, task.params)
    return scores, Calibration.fit(scores, task.validation, CalibrateParams(), goal), parts


def metrics_of(name: str, number: int, **changes) -> dict:
    scores, calibration, parts = trained(name, number, **changes)
    return evaluate(scores, calibration, parts["test"], datasets.load(name).graph.classes)[0]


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
            (scores, _, parts), metrics = trained(name, number), metrics_of(name, number)
            test, counts = parts["test"], np.bincount(parts["test"].targets)
            raw, rarest = scores.probabilities(test.nodes), counts.argmin()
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
            models = (
                trained(name, pair, seed=2 * pair),
                trained(name, pair, kind, seed=2 * pair + 1),
            )
            records = (Record.of(*model, "validation", name) for model in models)
            tally[verdict(differences(*records))] += 1
        change = "another seed" if kind == "gcn" else "an MLP"
        row(name, change, *(tally[key] for key in ("better", "within noise", "worse")))


def floors() -> None:
    """How many of ten splits pass the gate."""
    row("graph", "mean floor", "mean score", "the model", "an MLP", "one epoch")
    for name in ("cora", "airports", "polblogs", "3%"):
        data, found = datasets.load(name), []
        for number in range(10):
            parts = trained(name, number)[2]
            seen = parts["train"], parts["validation"], settings_of(name, parts)
            gate = GateParams.parse(pilot_gate(data.graph, data.features, *seen)[0])
            [(metric, floor)] = gate.floors()
            runs = [metrics_of(name, number, **c) for c in ({}, {"kind": "mlp"}, {"epochs": 1})]
            found.append([floor, runs[0][metric], *(not shortfalls(run, gate) for run in runs)])
        means, passes = np.mean(found, 0)[:2], np.sum(found, 0, int)[2:]
        row(name, *(f"{mean:.2f}" for mean in means), *passes)


TABLES = {table.__name__: table for table in (probabilities, comparisons, floors)}

if __name__ == "__main__":
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
