"""What every model must do, whatever its kind."""

import math
from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from torch.nn.functional import batch_norm, layer_norm, leaky_relu

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.models.gnn import Ensemble
from gcnpipe.nn import layers
from gcnpipe.nn.batch import CPU, Batch, LayerwiseInference
from gcnpipe.training.fit import fit

SMALL = {"hidden": 8, "heads": 2, "hops": 3, "order": 3}
VARIANTS = {
    "plain": {"model": {}},
    "dense and weighted": {"model": {"layers": 3}, "sparse": False, "weighted": True},
    "framed": {"model": {"residual": True, "jumping": True, "norm": "layer"}},
    "directed": {"model": {"norm": "batch", "skip": 0.5}, "directed": True, "weighted": True},
}


@pytest.fixture(params=layers.LAYERS)
def kind(request):
    return request.param


@pytest.fixture(params=VARIANTS)
def task(request, kind, make_task):
    variant = VARIANTS[request.param]
    model = SMALL | variant["model"] | {"kind": kind}
    return make_task(size=90, epochs=3, **variant | {"model": model})


@pytest.fixture
def model(task):
    model = task.new_model(1)
    generator = torch.Generator().manual_seed(0)
    for weight in model.parameters():  # or the biases would all be zero
        weight.data += 0.1 * torch.randn(weight.shape, generator=generator)
    return model


def dense_links(adjacency):
    """A for each direction, recovered from the saved Â."""
    degrees = torch.tensor(adjacency.degrees).float()
    matrices = torch.tensor(adjacency.matrix.toarray()).split(adjacency.size)
    return [
        (m * degrees[d, :, None].sqrt() * degrees[-1 - d].sqrt()).fill_diagonal_(0)
        for d, m in enumerate(matrices)
    ]


def dense_layer(layer, links, h, first, params, depth=1):
    """Each paper's formula, with dense matrices."""
    if isinstance(layer, layers.WithSkip):
        inner = dense_layer(layer.layer, links, h, first, params, depth)
        return inner + params.skip * h @ layer.weight
    if isinstance(layer, layers.BothWays):
        both = zip((layer.incoming, layer.outgoing), links, strict=True)
        return sum(dense_layer(one, [a], h, first, params, depth) for one, a in both) / 2
    a, eye = links[0], torch.eye(len(h))
    looped = a + eye
    smooth = looped / looped.sum(1, keepdim=True).sqrt() / looped.sum(0).sqrt()
    alpha = 0 if params.kind == "sgc" else params.teleport
    match type(layer):
        case layers.Linear:
            return h @ layer.weight + layer.bias
        case layers.GCN:
            return smooth @ h @ layer.weight + layer.bias
        case layers.SAGE:
            mean = a / a.sum(1, keepdim=True).clamp(1e-9)
            return mean @ h @ layer.weight + h @ layer.own + layer.bias
        case layers.GIN:
            inner = (looped @ h @ layer.weight + layer.bias).relu()
            return inner @ layer.second.weight + layer.second.bias
        case layers.Cheb:
            shifted = -a / (a.sum(1, keepdim=True) * a.sum(0)).sqrt().clamp(1e-9)
            powers = [eye, shifted]
            while len(powers) < len(layer.weight):
                powers.append(2 * shifted @ powers[-1] - powers[-2])
            return sum(t @ h @ w for t, w in zip(powers, layer.weight, strict=True)) + layer.bias
        case layers.GAT:
            heads = []
            for z, both in zip(
                (h @ layer.weight).chunk(layer.heads, 1), layer.attention, strict=True
            ):
                scores = leaky_relu((z @ both[:, 0])[:, None] + z @ both[:, 1], 0.2)
                heads.append((scores + looped.log()).softmax(1) @ z)
            return torch.cat(heads, 1) + layer.bias
        case layers.Propagate:
            return (1 - alpha) * smooth @ h + alpha * first
        case layers.GCNII:
            beta = math.log(params.identity / depth + 1)
            mixed = (1 - alpha) * smooth @ h + alpha * first
            return (1 - beta) * mixed + beta * mixed @ layer.weight


def dense_model(model, inputs):
    params, links = model.params, dense_links(inputs.adjacency)
    h = torch.tensor(sp.csr_array(inputs.features).toarray())

    def through(placed, h):
        (linear, _), *steps = placed
        own = params.skip * h @ steps.pop()[0].weight if steps and params.skip else 0
        first = h = dense_layer(linear, links, h, None, params)
        for step, _ in steps:
            h = dense_layer(step, links, h, first, params)
        return h + own

    def normalised(h, norm):
        if params.norm == "layer":
            return layer_norm(h, h.shape[1:], norm.gain, norm.bias)
        if params.norm == "batch":
            return batch_norm(h, norm.mean, norm.variance, norm.gain, norm.bias)
        return h

    if model._entry:
        h = through(model._entry, h)
        h = (h if model.layers else normalised(h, model.entry_norm)).relu()
    first, seen = h, []
    for depth, (layer, norm) in enumerate(zip(model.layers, model.norms, strict=True), 1):
        before, h = h, normalised(dense_layer(layer, links, h, first, params, depth), norm)
        h = before + h.relu() / params.layers if params.residual else h.relu()
        seen.append(h)
    return through(model._output, sum(seen) if params.jumping and seen else h)


def everywhere(model, inputs):
    with torch.no_grad():
        return model(Batch.around(inputs, np.arange(inputs.adjacency.size), model.hops))


def assert_close(actual, expected):
    torch.testing.assert_close(actual, expected, rtol=1e-4, atol=1e-5 * expected.abs().max().item())


@pytest.mark.parametrize("nodes", [np.arange(90), np.array([4, 17, 89])], ids=["all", "few"])
def test_outputs_and_gradients_match_the_dense_formula(task, model, nodes):
    ours = model(Batch.around(task.inputs, nodes, model.hops))
    dense = dense_model(model, task.inputs)[nodes]
    assert_close(ours, dense)
    direction = torch.randn(ours.shape, generator=torch.Generator().manual_seed(0))
    gradients = (torch.autograd.grad(y, list(model.parameters()), direction) for y in (ours, dense))
    assert_close(*(torch.cat([g.flatten() for g in each]) for each in gradients))


def test_renumbering_the_nodes_only_reorders_the_outputs(task, model):
    graph, order = task.inputs.adjacency, np.random.default_rng(0).permutation(90)
    rows = np.concatenate([order + 90 * d for d in range(graph.directions)])
    shuffled = Adjacency(graph.matrix[rows][:, order], graph.degrees[:, order], graph.form)
    inputs = replace(task.inputs, adjacency=shuffled, features=task.inputs.features[order])
    assert_close(everywhere(model, inputs), everywhere(model, task.inputs)[order])


def test_a_sweep_in_slices_equals_one_pass(task, model):
    sweep = LayerwiseInference(task.inputs, 8, CPU)
    sweep.slices = [slice(0, 7), slice(7, 50), slice(50, 90)]
    with torch.no_grad():
        assert_close(model(sweep), everywhere(model, task.inputs))


def test_an_isolated_node_depends_on_its_own_features_alone(task, model):
    alone = np.zeros((90, 30), np.float32)
    alone[89] = sp.csr_array(task.inputs.features).toarray()[89]
    expected = everywhere(model, task.inputs)
    assert expected.isfinite().all()
    assert_close(everywhere(model, replace(task.inputs, features=alone))[89], expected[89])


def test_training_repeats_exactly_and_survives_saving(task, tmp_path):
    first, second = fit(task), fit(task)
    first.ensemble.save(tmp_path / "first")
    second.ensemble.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
    loaded = Ensemble.load(tmp_path / "first")
    assert loaded.classes == task.classes
    assert loaded.runs[0].params == task.model
    np.testing.assert_array_equal(loaded.logits(task.inputs, np.arange(90)), first.scores.outputs)


@pytest.mark.parametrize("sampling", ["auto", "always"])
def test_it_learns(make_task, kind, sampling):
    model = SMALL | {"kind": kind, "hidden": 16, "order": 1, "node_dropout": 0, "input_dropout": 0}
    task = make_task(model=model, lr=0.03, sampling=sampling, steps=1, fanout=2, consistency=0)
    predicted = fit(task).scores.probabilities().argmax(1)
    assert (predicted == np.arange(240) % 3)[120:].mean() > 0.5  # guessing gives a third
