"""Whole graphs, untuned, over ten folds: `python -m benchmarks.graphs [SET ...]`."""

import sys
import time
from statistics import median

import numpy as np
import torch

from benchmarks import datasets
from gcnpipe import steps
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.read import read_graph
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.training.job import Job
from gcnpipe.training.loaders.many_graphs import GraphLoader
from gcnpipe.training.loop import Run, train
from gcnpipe.training.machine import threaded
from gcnpipe.training.process import set_environment


def choose(name: str, seed: int = 42) -> steps.Choices:
    """On the folds of Errica et al. (2020), where there are any."""
    files = {"graph": f"tu/{name}.zip", "folds": f"tu/{name}_folds.csv"}
    files = {role: datasets.FOLDER / path for role, path in files.items()}
    return steps.choose(
        read_graph({r: p for r, p in files.items() if p.exists()}, PrepareParams()), seed=seed
    )


def folds(name: str) -> None:
    """With `/gin` after the name, that model alone."""
    start, found = time.perf_counter(), []
    seeds = range(42, 47) if name == "MUTAG" else [42]  # it has no set folds, and few graphs
    for seed in seeds:
        choices = choose(name.removesuffix("/gin"), seed)
        settings = choices.settings.blending([]) if name.endswith("/gin") else choices.settings
        found += steps.fit_folds(choices, settings, CalibrateParams(), 10, own_process=True)
    scores = 100 * np.array([fold["accuracy"] for fold in found])
    took = (time.perf_counter() - start) / len(seeds)
    print(f"| {name} | {scores.mean():.1f} ± {scores.std(ddof=1):.1f} | {took:.0f} |", flush=True)


def race(epochs: int = 5) -> None:
    """An epoch of GIN on NCI1, against the same layers in PyG on batches collated beforehand."""
    from benchmarks.pyg_support import nn

    choices = choose("NCI1")
    settings, width = choices.settings, choices.settings.model.hidden
    job = Job(choices.problem(settings.normalize), settings.model, settings.train)
    loader = GraphLoader(job)

    def collated(step):
        batch, links = step.batch, step.batch.blocks[0].rows.tocoo()
        edges = torch.from_numpy(np.stack([links.row, links.col])[:, links.row != links.col]).long()
        x = job.problem.inputs.features[batch.sources]
        owners = job.problem.inputs.owners[batch.sources]
        return (
            torch.from_numpy(x.toarray()),
            edges,
            torch.from_numpy(np.unique(owners, return_inverse=True)[1]),
            step.encoded_targets,
        )

    *batches, validation = map(collated, [*loader.steps(0, 0), loader.validation])
    sizes = [batches[0][0].shape[1], *[width] * (settings.model.layers - 1)]
    layers = torch.nn.ModuleList(
        nn.GINConv(nn.MLP([size, width, width], norm=None)) for size in sizes
    )
    norms = torch.nn.ModuleList(torch.nn.BatchNorm1d(width) for _ in sizes)
    model = torch.nn.ModuleList([layers, norms, head := nn.MLP([width, width, 2], dropout=0.1)])
    optimizer = torch.optim.Adam(model.parameters(), fused=True)

    def loss(x, edges, owners, targets):
        for layer, norm in zip(layers, norms, strict=True):
            x = torch.dropout(norm(layer(x, edges)).relu(), 0.1, model.training)
        return torch.nn.functional.cross_entropy(head(nn.global_add_pool(x, owners)), targets)

    def theirs() -> None:
        model.train()
        for batch in batches:
            optimizer.zero_grad()
            loss(*batch).backward()
            optimizer.step()
        with torch.no_grad():
            model.eval()
            loss(*validation)

    run, times = train(Run(job, 0), loader), {"ours": [], 1: [], 2: []}
    for _ in range(epochs + 1):
        for side in times:
            with threaded(1 if side == "ours" else side):
                start = time.perf_counter()
                next(run) if side == "ours" else theirs()
                times[side].append(time.perf_counter() - start)
    ours, *others = (median(each[1:]) for each in times.values())
    print(f"An epoch takes {ours:.3f} s, and PyG's {min(others):.3f} s: {min(others) / ours:.1f}x.")


if __name__ == "__main__":
    set_environment()
    for name in sys.argv[1:] or ["MUTAG", "PROTEINS", "IMDB-BINARY", "NCI1", "NCI1/gin", "race"]:
        race() if name == "race" else folds(name)
