"""How honest are the default model's confidence and the verdicts of `gcnpipe compare`?

python -m benchmarks.confidence
"""

import argparse
from collections import Counter
from functools import partial

import numpy as np
import torch

from benchmarks import datasets
from gcnpipe.evaluation.calibration import CalibrateParams, Calibration
from gcnpipe.evaluation.comparison import differences, verdict
from gcnpipe.evaluation.metrics import evaluate
from gcnpipe.evaluation.record import Record
from gcnpipe.evaluation.reliability import Reliability
from gcnpipe.training.ensemble import fit
from gcnpipe.training.machine import forked_map
from gcnpipe.training.scores import Scores

GRAPHS = {"cora": "classic", "citeseer": "classic", "photo": "per_class"}
RUNS = 2


def confidence(name: str, seed: int) -> list[float]:
    task, test = datasets.task_for(name, split={"strategy": GRAPHS[name], "seed": seed})
    scores = fit(task).scores
    calibration = Calibration.fit(scores, task.validation, CalibrateParams())
    metrics, _ = evaluate(scores, calibration, test, task.classes)
    before = Reliability.of(test.labels, scores.probabilities(test.nodes)).error
    after = [metrics[key] for key in ("calibration_error", "coverage", "mean_set_size")]
    return [metrics["accuracy"], before, *after]


def records(split_seed: int, kind: str, seed: int) -> dict[int, Record]:
    """Cora's validation records, of the first run alone and of the ensemble."""
    train = {"seed": seed, "runs": RUNS}
    task, _ = datasets.task_for(
        "cora", split={"seed": split_seed}, model={"kind": kind}, train=train
    )
    scores = fit(task).scores
    return {
        runs: Record.of(
            Scores(scores.logits[:runs], scores.embeddings),
            {"train": task.train, "validation": task.validation},
            "validation",
            data="cora",
        )
        for runs in (1, RUNS)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--pairs", type=int, default=40)
    options = parser.parse_args()

    print("| graph | accuracy | calibration error, raw | calibrated | coverage | set size |")
    print("|---|---|---|---|---|---|")
    for name in GRAPHS:
        datasets.load(name)
        results = forked_map(partial(confidence, name), options.splits, torch.get_num_threads())
        means = np.mean(list(results), axis=0)
        print(f"| {name} | {' | '.join(f'{mean:.3f}' for mean in means)} |", flush=True)

    tallies: dict[tuple[str, int], Counter[str]] = {}
    for pair in range(options.pairs):  # each on its own split, and no seed is used twice
        base = records(pair, "gcn", 2 * RUNS * pair)
        for change, kind in (("another seed", "gcn"), ("an MLP", "mlp")):
            for runs, other in records(pair, kind, 2 * RUNS * pair + RUNS).items():
                found = verdict(differences(base[runs], other))
                tallies.setdefault((change, runs), Counter())[found] += 1
    print("\n| Cora's GCN changed to | runs | better | within noise | worse |")
    print("|---|---|---|---|---|")
    for (change, runs), tally in tallies.items():
        counts = " | ".join(str(tally[key]) for key in ("better", "within noise", "worse"))
        print(f"| {change} | {runs} | {counts} |")


if __name__ == "__main__":
    main()
