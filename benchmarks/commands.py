"""Whole commands on Cora, start-up included, beside PyG's usual script and DVC's own floor."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import torch

from benchmarks import datasets
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.project.tools import SCRIPTS
from gcnpipe.training.process import ENVIRONMENT

ROOT = Path(__file__).parents[1]
ROUNDS = 5
EMPTY = "stages:\n  nothing:\n    cmd: echo\n    deps: [.dvcignore]\n"


def timed(folder: Path, *command: str | Path) -> float:
    environment = os.environ | {
        "PATH": os.pathsep.join([str(SCRIPTS), *os.get_exec_path()]),
        "DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site"),
    }
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
    return time.perf_counter() - start


def checkout(folder: Path) -> Path:
    """This repository's pipeline, with nothing computed or cached."""
    (folder / ".dvc").mkdir(parents=True)
    for name in ("src", "stages"):
        shutil.copytree(ROOT / name, folder / name)
    for name in (
        "dvc.yaml",
        "params.yaml",
        "requirements.lock",
        ".dvc/config",
        ".dvcignore",
        ".gitignore",
    ):
        shutil.copy(ROOT / name, folder / name)
    timed(folder, "git", "init")
    timed(folder, "python", "-m", "compileall", "src", "stages")
    return folder


def save_tensors(path: Path) -> None:
    choices = datasets.choose("cora", strategy="classic")
    inputs = choices.problem(NormalizeParams(features="sum")).inputs
    edges = np.stack(inputs.adjacency.matrix.nonzero())
    labels = choices.prepared.labelled.examples.targets  # every node has one
    indices = [edges[:, edges[0] != edges[1]], labels, *(p.nodes for p in choices.split.values())]
    torch.save(
        [torch.tensor(inputs.features.toarray()), *(torch.tensor(a).long() for a in indices)], path
    )


def main() -> None:
    for setting in ENVIRONMENT:  # each side runs as its users would run it
        os.environ.pop(setting, None)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        save_tensors(scratch / "cora.pt")
        empty = checkout(scratch / "empty")
        (empty / "dvc.yaml").write_text(EMPTY)
        timed(empty, "dvc", "repro")
        rounds = []
        for index in range(ROUNDS):
            project = checkout(scratch / str(index))
            cold = timed(project, "dvc", "repro", "evaluate")
            usual = timed(scratch, sys.executable, ROOT / "benchmarks/usual.py", "cora.pt")
            rest = timed(project, "dvc", "repro")
            idle, floor = (timed(folder, "dvc", "repro") for folder in (project, empty))
            rounds.append((cold, usual, rest, idle, floor))
    cold, usual, rest, idle, floor = map(median, zip(*rounds, strict=True))
    print("\n| command | seconds | against | seconds | ratio | goal |\n|---|--:|---|--:|--:|--:|")
    for ours, mine, theirs, other, goal in (
        ("cold `dvc repro evaluate`", cold, "PyG's usual script", usual, 0.5),
        ("`dvc repro`, nothing to do", idle, "the same with one empty stage", floor, 2),
    ):
        print(
            f"| {ours} | {mine:.2f} | {theirs} | {other:.2f} | **{mine / other:.2f}x** | {goal}x |"
        )
    print(f"| the stages after `evaluate` | {rest:.2f} | | | | |")


if __name__ == "__main__":
    main()
