"""Whole commands, start-up included, beside release 0.2.0: `python -m benchmarks.commands [CASE]`.

Both run on the installed libraries, and take turns.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd

from benchmarks import datasets
from gcnpipe.core.params import update_params
from gcnpipe.project.tools import SCRIPTS

ROOT = Path(__file__).parents[1]
RELEASE = "18fb459"  # 0.2.0
ROUNDS, LONG = 3, 60  # a round of more seconds is not repeated
# Each side's own entry point.
GCNPIPE = "python", "-c", "from gcnpipe.cli import main as m; getattr(m, 'run', m.main)()"


@dataclass
class Side:
    code: Path

    def run(self, folder: Path, *command: str | Path) -> float:
        environment = os.environ | {
            "PATH": os.pathsep.join([str(SCRIPTS), *os.get_exec_path()]),
            "PYTHONPATH": str(self.code / "src"),
            "DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site"),
        }
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start

    def project(self, name: str, nodes: Path, edges: Path, label: str) -> Path:
        folder = self.code.with_name(f"{self.code.name}-{name}")
        files = "--nodes", nodes, "--edges", edges, "--label", label
        self.run(self.code, *GCNPIPE, "init", folder, *files)
        return folder


Rounds = Iterator[dict[str, float]]


def cold(side: Side, scratch: Path) -> Rounds:
    while True:
        copy = shutil.copytree(side.code, Path(tempfile.mkdtemp(dir=scratch)) / "cora")
        (copy / "dvc.lock").unlink()
        yield {"cold `dvc repro` on Cora": side.run(copy, "dvc", "repro")}


def daily(side: Side, scratch: Path) -> Rounds:
    """On the release's own example, which both can read."""
    files = scratch / "release/examples/fraud"
    project = side.project("fraud", files / "accounts.csv", files / "transfers.csv", "is_fraud")
    side.run(project, "dvc", "repro")
    new = "--nodes", files / "new_accounts.csv", "--edges", files / "new_transfers.csv"
    while True:
        yield {
            "`gcnpipe predict`": side.run(project, *GCNPIPE, "predict", *new),
            "`gcnpipe explain`": side.run(project, *GCNPIPE, "explain", "0003"),
        }


def classes(side: Side, scratch: Path) -> Rounds:
    project = side.project("classes", *_files(scratch / "classes", 60_000, 1500), "label")
    side.run(project, "dvc", "repro", "baselines")
    stage = "python", "-m", "gcnpipe.project.stage", "baselines"
    while True:
        yield {"baselines with 1,500 classes": side.run(project, *stage)}


def hub(side: Side, scratch: Path) -> Rounds:
    project = side.project("hub", *_files(scratch / "hub", 200_001, 5, hub=True), "label")
    update_params({"train": {"epochs": 5}}, project / "params.yaml")
    side.run(project, "dvc", "repro", "calibrate", "evaluate")
    while True:
        yield {"`explain` with 200,000 neighbours": side.run(project, *GCNPIPE, "explain", "0")}


def _files(folder: Path, nodes: int, classes: int, hub: bool = False) -> tuple[Path, Path]:
    paths, graph = (
        (folder / "nodes.parquet", folder / "edges.parquet"),
        datasets.generate(nodes, 5 * nodes, 16, classes),
    )
    edges = np.r_[graph.edges, np.c_[np.zeros(nodes, int), np.arange(nodes)][: hub * nodes]]
    table = pd.DataFrame(graph.features).add_prefix("x")
    folder.mkdir(exist_ok=True)
    table.assign(id=table.index, label=graph.label_columns.first.to_numpy()).to_parquet(paths[0])
    pd.DataFrame(edges, columns=["source", "target"]).to_parquet(paths[1])
    return paths


CASES = {"cold": cold, "daily": daily, "classes": classes, "hub": hub}


def checkout(folder: Path, revision: str) -> Side:
    subprocess.run(["git", "clone", "--quiet", ROOT, folder], check=True)
    subprocess.run(["git", "-C", folder, "checkout", "--quiet", revision], check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return Side(folder)


def main(names: list[str]) -> None:
    print("\n| command | seconds | 0.2.0 | ratio |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        sides = checkout(scratch / "head", "HEAD"), checkout(scratch / "release", RELEASE)
        for case in names:
            turns = [CASES[case](side, scratch) for side in sides]
            rounds = [[next(turn) for turn in turns]]
            if sum(sum(side.values()) for side in rounds[0]) < LONG:
                rounds += [[next(turn) for turn in turns] for _ in range(ROUNDS - 1)]
            for title in rounds[0][0]:
                ours, theirs = (median(each[side][title] for each in rounds) for side in (0, 1))
                print(f"| {title} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f}x |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
