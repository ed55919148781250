"""The kernels that stand in for plain torch, each against plain torch."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch

from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.nn.batch import CPU
from gcnpipe.nn.blocks import Block
from gcnpipe.nn.kernels import products, sparse
from gcnpipe.nn.kernels.dropout import DropoutMasks, relu_dropout
from gcnpipe.nn.kernels.products import matmul
from gcnpipe.nn.kernels.sparse import Sparse


@pytest.fixture(autouse=True, params=["kernels", "public torch"])
def way(request, monkeypatch):
    if request.param == "public torch":
        monkeypatch.setattr(products, "_ONEDNN", False)
        monkeypatch.setattr(sparse, "_KERNEL", None)


def randn(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape))).requires_grad_()


def assert_same(ours, plain, inputs):
    torch.testing.assert_close(ours, plain, atol=1e-4, rtol=1e-4)
    gradients = (torch.autograd.grad(y, inputs, randn(*y.shape)) for y in (ours, plain))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("density", [0, 0.1, 1])
@pytest.mark.parametrize("untidy", [False, True])
def test_the_sparse_product_has_gradients_for_both_sides(density, untidy):
    matrix = sp.random_array((30, 20), density=density, format="csr", dtype=np.float32, rng=0)
    values, h = randn(matrix.nnz), randn(20, 5)
    if untidy:  # columns that descend, and an operand that is not contiguous
        matrix.indices, h = 19 - matrix.indices, randn(5, 20).T
    dense = torch.zeros(30, 20).index_put(tuple(map(torch.tensor, matrix.nonzero())), values)
    assert_same(Sparse.from_scipy(matrix, CPU).with_values(values) @ h, dense @ h, [values, h])


@pytest.mark.parametrize(("rows", "width"), [(3000, 20), (300, 20), (300, 7)])
def test_a_dense_product_matches_torchs_own(rows, width):
    h, weight = randn(rows, 48), randn(48, width)
    assert_same(matmul(h, weight), h @ weight, [h, weight])


@pytest.mark.parametrize("rows", [1000, 20_000])
def test_dropout_keeps_its_share_and_successive_masks_are_unrelated(rows):
    masks = DropoutMasks([0], CPU)
    first, second = (masks.drop(torch.ones(rows, 50), 0.3).flatten() for _ in range(2))
    assert first.unique().tolist() == pytest.approx([0, 1 / 0.7])
    assert first.mean() == pytest.approx(1, abs=0.02)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02


def test_node_dropout_takes_whole_rows():
    features = Sparse.from_scipy(sp.csr_array(np.ones((200, 3), np.float32)), CPU)
    rows = DropoutMasks([0], CPU).drop_nodes(features, 0.5).values.view(200, 3)
    assert rows.unique(dim=0).tolist() == [[0, 0, 0], [2, 2, 2]]


def test_fused_relu_and_dropout_match_the_two_steps():
    h = randn(4000, 80)
    plain = h.relu() * DropoutMasks([1], CPU).drop(torch.ones(h.shape), 0.4)
    assert_same(relu_dropout(h * 1, 0.4, DropoutMasks([1], CPU)), plain, [h])
    plain = h * DropoutMasks([1], CPU).drop(torch.ones(h.shape), 0.4)
    assert_same(DropoutMasks([1], CPU).drop(h, 0.4), plain, [h])


def test_a_product_over_sparse_features_has_gradients_for_their_values():
    a, x = (
        sp.random_array(shape, density=0.3, format="csr", dtype=np.float32, rng=0)
        for shape in [(30, 20), (20, 9)]
    )
    values, weight = randn(x.nnz), randn(9, 4)
    dense = torch.zeros(20, 9).index_put(tuple(map(torch.tensor, x.nonzero())), values)
    ours = Sparse.from_scipy(a, CPU) @ matmul(Sparse.from_scipy(x, CPU).with_values(values), weight)
    assert_same(ours, torch.tensor(a.toarray()) @ dense @ weight, [values, weight])


@pytest.mark.parametrize("form", ["symmetric", "random_walk"])
def test_the_whole_graphs_gradient_is_right_in_either_form(form):
    edges = np.random.default_rng(0).integers(20, size=(40, 2))
    graph = normalize(edges, None, np.ones((20, 1)), NormalizeParams(adjacency=form)).adjacency
    a, h = Block.around(graph, np.arange(20), CPU).adjacency, randn(20, 5)
    assert_same(a @ h, torch.tensor(graph.matrix.toarray()) @ h, [h])


@pytest.mark.parametrize(("rows", "inputs", "left"), [(10, 64, True), (500, 256, False)])
def test_a_few_rows_are_aggregated_first_and_wide_features_narrowed_first(rows, inputs, left):
    a = sp.random_array((rows, 500), density=0.02, format="csr", dtype=np.float32, rng=0)
    assert products.left_first_is_cheaper(Sparse.from_scipy(a, CPU), randn(inputs, 64)) == left
