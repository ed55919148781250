"""Each stage's time and peak memory on generated files: `python -m benchmarks.scale [SIZE ...]`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from benchmarks import datasets, linked
from benchmarks.speed import side
from gcnpipe.core.files import read_json
from gcnpipe.project.tools import SCRIPTS

SIZES = {
    "240k": (datasets.GENERATED["240k"], "parquet"),
    "2.4M": (datasets.GENERATED["2.4M"], "parquet"),
    "169k-links": (datasets.GENERATED["169k"], "parquet"),
    "100k-csv": ((100_000, 1_000_000, 10, 5), "csv"),
    "1M-csv": ((1_000_000, 10_000_000, 10, 5), "csv"),
}
LINKED = {"100k-linked": 100_000, "1M-linked": 1_000_000}  # rows in five tables


def write_files(name: str, folder: Path) -> list[str]:
    """Returns the options that name them."""
    if name in LINKED:
        options = []
        for title, table in linked.bank(LINKED[name]).items():
            pyarrow.parquet.write_table(table, folder / f"{title}.parquet")
            options += [
                "--edges" if "amount" in table.column_names else "--nodes",
                f"{title}.parquet",
            ]
        return options
    size, form = SIZES[name]
    graph = datasets.generate(*size)
    nodes = {"id": np.arange(len(graph)), "label": graph.label_columns.first}
    nodes |= {f"x{index}": column for index, column in enumerate(graph.features.T)}
    write = pyarrow.csv.write_csv if form == "csv" else pyarrow.parquet.write_table
    write(pa.table(nodes), folder / f"nodes.{form}")
    write(pa.table(list(graph.edges.T), ["source", "target"]), folder / f"edges.{form}")
    return ["--nodes", f"nodes.{form}", "--edges", f"edges.{form}"]


def follow(folder: Path, *command: str) -> dict[str, list[float]]:
    """Run a command. For it and each stage that it starts: the seconds, and the peak in GB."""
    environment = os.environ | {"PATH": os.pathsep.join([str(SCRIPTS), *os.get_exec_path()])}
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=sys.stderr)
    usage: dict[str, list[float]] = {}
    last = time.perf_counter()
    while process.poll() is None:
        time.sleep(0.05)
        name, peak = _innermost(process.pid) or ("DVC itself", 0)
        seconds, most = usage.get(name, (0, 0))
        usage[name] = [seconds - last + (last := time.perf_counter()), max(most, peak)]
    if process.returncode:
        sys.exit(f"{' '.join(command)} failed")
    return usage


def _innermost(pid: int) -> tuple[str, float] | None:
    """The stage that a process is running, or else the process, with its high-water mark."""
    try:
        words = Path(f"/proc/{pid}/cmdline").read_text().split("\0")
        peak = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-9
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except OSError, IndexError:  # it has just ended
        return None
    if "gcnpipe.project.stage" in words:
        return words[words.index("gcnpipe.project.stage") + 1], peak
    if "init" in words:
        return "init", peak
    inner = _innermost(int(children[0])) if children else None
    return inner or ("DVC itself", peak)


def main(names: list[str]) -> None:
    for name in names:
        form = SIZES[name][1] if name in SIZES else "parquet"
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            with side() as process:
                files = process.submit(write_files, name, folder).result()
            task = ["--task", "links"] if name.endswith("links") else ["--label", "label"]
            usage = follow(folder, "gcnpipe", "init", "project", *files, *task)
            usage |= follow(folder / "project", "dvc", "repro", *["prepare"] * (form == "csv"))
            print(f"\n| {name} | seconds | peak GB |\n|---|--:|--:|")
            seconds, peaks = zip(*usage.values(), strict=True)
            for stage, (took, peak) in (usage | {"all": [sum(seconds), max(peaks)]}).items():
                print(f"| {stage} | {took:.1f} | {peak:.2f} |", flush=True)
            if form != "csv":
                training = read_json(folder / "project/metrics/train.json")
                print(f"\n{training}\n{read_json(folder / 'project/metrics/baselines.json')}")


if __name__ == "__main__":
    main(sys.argv[1:] or [*SIZES, *LINKED])
