"""PyTorch Geometric's side of the comparison: the same model, trained the same way."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, dropout

from benchmarks.pyg_support import nn, utils
from gcnpipe.nn.params import ModelParams
from gcnpipe.training.job import Job


class Setup(NamedTuple):
    sparse_features: bool
    sparse_adjacency: bool
    threads: int
    compiled: bool = False
    tuned: bool = True  # cached normalisation and fused Adam

    def __str__(self) -> str:
        words = ["CSR features" if self.sparse_features else "dense features"]
        words += ["CSR adjacency" if self.sparse_adjacency else "edge index"]
        return ", ".join([*words, f"{self.threads} thr.", *["compiled"] * self.compiled])


class TransformFirstSAGE(torch.nn.Module):
    """SAGEConv averages raw features, so it cannot take sparse ones. This is the same function."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.neighbours, self.own = nn.Linear(inputs, outputs, False), nn.Linear(inputs, outputs)
        self.mean = nn.SimpleConv("mean")

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        return self.mean(self.neighbours(x), graph) + self.own(x)


class Net(torch.nn.Module):
    def __init__(self, params: ModelParams, features: int, classes: int, setup: Setup) -> None:
        super().__init__()
        self.params = params
        widths = [features, *[params.hidden] * (params.layers - 1), classes]
        self.layers = torch.nn.ModuleList(self._layer(*w, setup) for w in pairwise(widths))
        self.propagate = nn.APPNP(params.hops, params.teleport, cached=setup.tuned)

    def _layer(self, inputs: int, outputs: int, setup: Setup) -> torch.nn.Module:
        params = self.params
        if params.kind == "gat":
            heads = params.heads if outputs == params.hidden else 1
            # The self loops are added once, beforehand.
            options = {"dropout": params.dropout, "add_self_loops": False}
            return nn.GATConv(inputs, outputs // heads, heads, **options)
        if params.kind == "sage":
            return (TransformFirstSAGE if setup.sparse_features else nn.SAGEConv)(inputs, outputs)
        if params.kind == "appnp":
            return nn.Linear(inputs, outputs)
        return nn.GCNConv(inputs, outputs, cached=setup.tuned)

    def forward(self, x: Tensor, graph: Tensor) -> Tensor:
        params = self.params
        if self.training and params.input_dropout and x.is_sparse_csr:
            values = dropout(x.values(), params.input_dropout)
            x = torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape)
        elif self.training and params.input_dropout:
            x = dropout(x, params.input_dropout)
        for depth, layer in enumerate(self.layers):
            if depth:
                x = dropout(x.relu_(), params.dropout, self.training)
            x = layer(x) if params.kind == "appnp" else layer(x, graph)
        return self.propagate(x, graph) if params.kind == "appnp" else x


def trainer(job: Job, setup: Setup) -> Callable[[], float]:
    """Start a run. Each call of the result is an epoch."""
    problem = job.problem
    features, size = problem.inputs.features, problem.inputs.adjacency.size
    if setup.sparse_features:
        parts = features.indptr, features.indices, features.data
        x = torch.sparse_csr_tensor(*map(torch.from_numpy, parts), features.shape)
    else:
        x = torch.from_numpy(features.toarray() if sp.issparse(features) else features)
    graph = torch.from_numpy(np.stack(problem.inputs.adjacency.matrix.nonzero())).long()
    if job.model.kind != "gat":
        graph = graph[:, graph[0] != graph[1]]
    if setup.sparse_adjacency:
        graph = utils.to_torch_csr_tensor(graph, size=(size, size))
    (train, wanted), (validation, answers) = (
        (torch.from_numpy(part.nodes).long(), torch.from_numpy(part.targets).long())
        for part in (problem.train, problem.validation)
    )

    torch.set_num_threads(setup.threads)
    net = Net(job.model, x.shape[1], problem.target.width, setup)
    options = {"weight_decay": job.params.weight_decay, "fused": setup.tuned}
    adam = torch.optim.Adam(net.parameters(), job.params.lr, **options)
    model = torch.compile(net) if setup.compiled else net

    def epoch() -> float:
        net.train()
        adam.zero_grad()
        cross_entropy(model(x, graph)[train], wanted).backward()
        adam.step()
        net.eval()
        with torch.no_grad():
            return (model(x, graph)[validation].argmax(1) == answers).float().mean().item()

    return epoch
