"""gcnpipe beside PyTorch Geometric: `python -m benchmarks.speed [CASE ...]`.

Each side has a process of its own, and they take turns, so a slow spell of the machine hits both.
An epoch is one training step and one validation pass.
"""

import multiprocessing
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import torch

from benchmarks import datasets, limits
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.nn.params import ModelParams
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.full_graph import FullGraphLoader
from gcnpipe.training.loop import Run, train
from gcnpipe.training.machine import flushing_denormals, threaded
from gcnpipe.training.memory_plan import make_plan
from gcnpipe.training.params import TrainParams
from gcnpipe.training.process import reusing_memory, set_environment

ROUNDS, TURN_SECONDS = 5, 0.4
SPLITS = {"cora": "classic", "photo": "per_class", "coauthor_cs": "per_class"}


class Case(NamedTuple):
    graph: str
    model: dict
    target: float


CASES = {"cora": Case("cora", {"hidden": 16}, 10)}
CASES |= {g: Case(g, {}, 4) for g in ("photo", "coauthor_cs", "facebook", "arxivai")}
CASES |= {
    f"{graph}-{kind}": Case(graph, {"kind": kind}, 3)
    for graph, kind in product(("cora", "facebook"), ("gat", "sage", "appnp"))
}
CASES["169k"] = Case("169k", {"layers": 3, "hidden": 256, "input_dropout": 0}, 6.5)


@cache
def job_of(name: str) -> Job:
    graph, model, _ = CASES[name]
    choices = datasets.choose(graph, strategy=SPLITS.get(graph, "fractions"))
    words = not isinstance(choices.prepared.features, np.ndarray)
    return Job(
        choices.problem(NormalizeParams(features="sum" if words else "none")),
        ModelParams.parse({"hidden": 64, "input_dropout": 0.5, "node_dropout": 0} | model),
        TrainParams(weight_decay=5e-4, consistency=0, epochs=10**9, patience=0),
    )


# These run in a side's own process. A setup of None is gcnpipe.


@cache
def _epoch(name: str, setup: tuple | None) -> Callable[[], object]:
    job = job_of(name)
    if setup is None:
        return train(Run(job, 0), FullGraphLoader(job)).__next__
    from benchmarks import pyg

    return pyg.trainer(job, pyg.Setup(*setup))


@contextmanager
def _settings(name: str, setup: tuple | None) -> Iterator[None]:
    """PyG runs with the same allocator and denormal settings as gcnpipe."""
    plan = make_plan(job_of(name))
    threads = plan.threads if setup is None else setup[2]
    with reusing_memory(plan.large), threaded(threads), flushing_denormals():
        yield


def turn(name: str, setup: tuple | None, keep: bool = True) -> list[float]:
    warnings.simplefilter("ignore")
    epoch, times = _epoch(name, setup), []
    with _settings(name, setup):
        epoch()  # untimed: it fills caches, compiles, and takes back the memory of the last turn
        while sum(times) < TURN_SECONDS:
            start = time.perf_counter()
            epoch()
            times.append(time.perf_counter() - start)
    if not keep:
        _epoch.cache_clear()
        torch.compiler.reset()  # or later set-ups reach the limit on recompiling, and run without
    return times


def peak_gb() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def limit_of(name: str, machine: limits.Machine) -> float:
    return limits.seconds(_epoch(name, None), machine)


# These direct them.


def side() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))


def finalists(name: str) -> list[tuple]:
    """Time PyG's choices briefly. The fastest at each thread count goes on, unless far behind."""
    from benchmarks.pyg import Setup

    sparse = not isinstance(job_of(name).problem.inputs.features, np.ndarray)
    cores, times = torch.get_num_threads(), {}
    with side() as process:

        def attempt(setup: Setup) -> Setup:
            try:
                took = median(process.submit(turn, name, tuple(setup), False).result())
                times[setup] = min(took, times.get(setup, took))
            except Exception as error:  # not every layer takes every input, or compiles
                print(f"{name}: PyG fails with {setup}: {type(error).__name__}", file=sys.stderr)
            return min(times, key=times.get, default=setup)

        best = attempt(Setup(sparse, True, cores))
        best = attempt(Setup(sparse, False, cores))
        best = attempt(best._replace(sparse_features=False)) if sparse else best
        attempt(best._replace(threads=1))
        for csr, threads in product((True, False), (cores, 1)):
            if threads > 1 or min(times.values()) < 0.05:  # one thread can win only short epochs
                best = attempt(Setup(best.sparse_features, csr, threads, compiled=True))
        for setup in sorted(times, key=times.get)[:3]:  # again, in case a slow spell hit one
            attempt(setup)
    leaders = {setup.threads: setup for setup in sorted(times, key=times.get, reverse=True)}
    return [setup for setup in leaders.values() if times[setup] < 2 * min(times.values())]


def race(name: str, setups: list[tuple], machine: limits.Machine) -> None:
    """Our process and one for each of PyG's set-ups take turns. Its fastest is reported."""
    with ExitStack() as stack:
        sides = {setup: stack.enter_context(side()) for setup in [None, *setups]}
        times = {setup: [] for setup in sides}
        for _, (setup, process) in product(range(ROUNDS), sides.items()):
            times[setup] += process.submit(turn, name, setup and tuple(setup)).result()
        best = min(setups, key=lambda setup: median(times[setup]))
        memory = " / ".join(f"{sides[s].submit(peak_gb).result():.2f}" for s in (None, best))
        limit = sides[None].submit(limit_of, name, machine).result()
    title, goal = (name, CASES[name].target) if best.tuned else (f"{name}, usual example", 70)
    row(title, times[None], times[best], goal, limit, memory, best)


def row(name: str, mine, other, target: float, limit: float, memory: str, setup: tuple) -> None:
    ours, theirs = median(mine), median(other)
    cells = [name, *(f"{1e3 * t:,.{2 if t < 0.1 else 0}f}" for t in (ours, theirs, limit))]
    cells += [f"**{theirs / ours:.1f}x**", f"{target}x", memory, str(setup)]
    print(f"| {' | '.join(cells)} |", flush=True)


def main(names: list[str]) -> None:
    from benchmarks.pyg import Setup

    set_environment()  # huge pages, for both sides
    machine = limits.measure()
    print(f"{machine}\n")
    print(
        "| case | gcnpipe, ms | PyG, ms | limit, ms | ratio | goal | peak GB | PyG's best set-up |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    for name in names:
        if not datasets.available(CASES[name].graph):
            print(f"{name}: skipped, as GCNPIPE_GRAPHS does not hold it", file=sys.stderr)
            continue
        race(name, finalists(name), machine)
        if name == "cora":
            race(name, [Setup(False, False, torch.get_num_threads(), tuned=False)], machine)


if __name__ == "__main__":
    main(sys.argv[1:] or list(CASES))
