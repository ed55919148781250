"""Each kind of network against the formulas of docs/method.md, written out with dense matrices.

The reference sees only the params, the state dict and the raw edges, and does its own wiring.
"""

import math
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.nn.functional import leaky_relu

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.nn.batch import CPU, Batch
from gcnpipe.nn.layerwise import LayerwiseInference
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import ModelParams

N, FEATURES, OUTPUTS = 60, 12, 3
SMALL = {"hidden": 8, "heads": 2, "hops": 3, "order": 3}
VARIANTS = {
    "plain": {},
    "dense and weighted": {"layers": 3},
    "residual": {"residual": True, "jumping": True, "norm": "layer"},
    "directed and weighted": {"norm": "batch", "skip": 0.5},
}


class Reference:
    def __init__(self, params, state, links):
        """`links` is A for each direction."""
        self.params, self.state, self.links = params, state, links

    def __call__(self, x):
        p, kind = self.params, self.params.kind
        if kind == "sgc":
            return self.pagerank("output", x, alpha=0)
        one_width = p.residual or p.jumping or kind == "gcnii"
        h, depth = x, p.layers if one_width else p.layers - 1 - (kind == "grand")
        if one_width or kind == "grand":
            h = self.pagerank("input", h, p.teleport) if kind == "grand" else self.mlp("input", h)
            h = self.h0 = (h if depth else self.norm("input_norm", h)).relu()
        seen = []
        for self.depth in range(1, depth + 1):
            new = self.layer(f"layers.{self.depth - 1}", h)
            new = self.norm(f"norms.{self.depth - 1}", new).relu()
            h = h + new / p.layers if p.residual else new
            seen.append(h)
        h = sum(seen) if p.jumping else h
        if kind == "appnp":
            return self.pagerank("output", h, p.teleport)
        return self.mlp("output", h) if one_width else self.layer("output", h)

    def layer(self, name, h):
        if self.params.kind in ("mlp", "appnp", "grand"):
            return self.mlp(name, h)
        inner, skipped = self.skip(name, h)
        names = [inner] if len(self.links) == 1 else [f"{inner}.incoming", f"{inner}.outgoing"]
        formula = getattr(self, self.params.kind)
        each = [formula(n, h, a) for n, a in zip(names, self.links, strict=True)]
        return sum(each) / len(each) + skipped

    def pagerank(self, name, h, alpha):
        inner, skipped = self.skip(name, h)
        a_hat = sum(map(symmetric, self.links)) / len(self.links)
        z = start = self.mlp(inner, h)
        for _ in range(self.params.hops):
            z = (1 - alpha) * a_hat @ z + alpha * start
        return z + skipped

    def skip(self, name, h):
        share = self.params.skip
        return (f"{name}.layer", share * h @ self.state[f"{name}.weight"]) if share else (name, 0)

    def norm(self, name, h):
        if self.params.norm == "none":
            return h
        if self.params.norm == "batch":
            mean, variance = self.state[f"{name}.mean"], self.state[f"{name}.variance"]
        else:
            variance, mean = torch.var_mean(h, 1, correction=0, keepdim=True)
        standard = (h - mean) / (variance + 1e-5).sqrt()
        return standard * self.state[f"{name}.gain"] + self.state[f"{name}.bias"]

    def mlp(self, name, h):
        return h @ self.state[f"{name}.weight"] + self.state[f"{name}.bias"]

    def gcn(self, name, h, a):
        return self.mlp(name, symmetric(a) @ h)

    def sage(self, name, h, a):
        mean = a / a.sum(1, keepdim=True).clamp(1e-9)
        return self.mlp(name, mean @ h) + h @ self.state[f"{name}.root_weight"]

    def gin(self, name, h, a):
        return self.mlp(f"{name}.second", self.mlp(name, a @ h + h).relu())

    def cheb(self, name, h, a):
        shifted = -a / (a.sum(1, keepdim=True) * a.sum(0)).sqrt().clamp(1e-9)
        powers = [torch.eye(N), shifted]
        while len(powers) <= self.params.order:
            powers.append(2 * shifted @ powers[-1] - powers[-2])
        terms = zip(powers, self.state[f"{name}.weight"], strict=True)
        return sum(t @ h @ w for t, w in terms) + self.state[f"{name}.bias"]

    def gat(self, name, h, a):
        count, heads = 1 if name.startswith("output") else self.params.heads, []
        parts = (h @ self.state[f"{name}.weight"]).chunk(count, 1)
        for z, both in zip(parts, self.state[f"{name}.attention"], strict=True):
            scores = leaky_relu((z @ both[:, 0])[:, None] + z @ both[:, 1], 0.2)
            heads.append((scores + (a + torch.eye(N)).log()).softmax(1) @ z)
        return torch.cat(heads, 1) + self.state[f"{name}.bias"]

    def gcnii(self, name, h, a):
        alpha, beta = self.params.teleport, math.log(self.params.identity / self.depth + 1)
        mixed = (1 - alpha) * symmetric(a) @ h + alpha * self.h0
        return (1 - beta) * mixed + beta * mixed @ self.state[f"{name}.weight"]


def symmetric(a):
    looped = a + torch.eye(N)
    return looped / looped.sum(1, keepdim=True).sqrt() / looped.sum(0).sqrt()


@pytest.fixture(params=VARIANTS)
def variant(request):
    return request.param


@pytest.fixture
def graph(variant):
    """The inputs, and A and X as dense matrices. The last node is isolated."""
    rng = np.random.default_rng(0)
    x = np.float32(rng.random((N, FEATURES)) * (rng.random((N, FEATURES)) < 0.4))
    a = np.float32(np.pad(rng.random((N - 1, N - 1)) < 0.025, (0, 1)) * (1 - np.eye(N)))
    weighted, directed = "weighted" in variant, "directed" in variant
    if weighted:
        a *= rng.uniform(0.5, 2, a.shape)
    params = NormalizeParams(features="none", directed=directed, weight_unit=1.0)
    features = x if "dense" in variant else sp.csr_array(x)
    inputs = normalize(np.argwhere(a), a[a > 0] if weighted else None, features, params)
    links = [a.T, a] if directed else [np.maximum(a, a.T)]
    return inputs, [torch.tensor(each) for each in links], torch.tensor(x)


@pytest.fixture
def inputs(graph):
    return graph[0]


@pytest.fixture(params=ARCHITECTURES)
def params(request, variant):
    return ModelParams.parse(SMALL | VARIANTS[variant] | {"kind": request.param})


@pytest.fixture
def model(params, inputs):
    torch.manual_seed(1)
    model = GNN(params, FEATURES, OUTPUTS, inputs.adjacency.directions == 2)
    for weight in model.state_dict().values():  # or the biases would all be zero
        weight += 0.1 * torch.randn(weight.shape)
    return model


def everywhere(model, inputs):
    with torch.no_grad():
        return model(Batch.around(inputs, np.arange(N), model.hops))


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-5 * expected.abs().max().item())


@pytest.mark.parametrize("nodes", [np.arange(N), np.array([4, 17, N - 1])], ids=["all", "few"])
def test_outputs_and_gradients_match_the_dense_formula(graph, params, model, nodes):
    inputs, links, x = graph
    ours = model(Batch.around(inputs, nodes, model.hops))
    dense = Reference(params, model.state_dict(keep_vars=True), links)(x)[nodes]
    assert_close(ours, dense)
    direction = torch.randn(ours.shape)
    gradients = (torch.autograd.grad(y, list(model.parameters()), direction) for y in (ours, dense))
    assert_close(*(torch.cat([g.flatten() for g in each]) for each in gradients))


def test_renumbering_the_nodes_only_reorders_the_outputs(inputs, model):
    graph, order = inputs.adjacency, np.random.default_rng(0).permutation(N)
    rows = np.concatenate([order + N * d for d in range(graph.directions)])
    shuffled = Adjacency(graph.matrix[rows][:, order], graph.degrees[:, order], graph.form)
    renumbered = replace(inputs, adjacency=shuffled, features=inputs.features[order])
    assert_close(everywhere(model, renumbered), everywhere(model, inputs)[order])


def test_layerwise_inference_in_slices_equals_one_pass(inputs, model):
    layerwise = LayerwiseInference(inputs, 8, CPU)
    layerwise.slices = [slice(0, 7), slice(7, 50), slice(50, N)]
    with torch.no_grad():
        assert_close(model(layerwise), everywhere(model, inputs))


def test_an_isolated_node_depends_on_its_own_features_alone(graph, model):
    inputs, _, x = graph
    alone = x.numpy() * np.float32(np.arange(N) == N - 1)[:, None]
    expected = everywhere(model, inputs)
    assert expected.isfinite().all()
    assert_close(everywhere(model, replace(inputs, features=alone))[-1], expected[-1])
