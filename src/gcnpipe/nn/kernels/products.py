"""The product of features and weights, by the quickest kernel for their size."""

import platform
from typing import Any

import torch
from torch import Tensor

from gcnpipe.nn.kernels.sparse import Sparse

Features = Tensor | Sparse  # [nodes, width]

_ONEDNN = (
    platform.machine().lower() in ("x86_64", "amd64")
    and torch.backends.mkldnn.is_available()
    and hasattr(torch.ops.mkldnn, "_linear_pointwise")
)
# Without AVX-512, torch's own kernels are as quick for all but the largest, and quicker for Hᵀ G.
_AVX512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
_TINY, _SMALL, _LARGE = 2**15, 2**19, 2**23  # multiplications, from which each detour pays
_LANES = 16  # floats in a vector register; a narrower row costs as much
_SPARSE_COST = 8  # a multiplication in a sparse product costs about this many in a dense one


def matmul(h: Features, weight: Tensor) -> Tensor:
    """`h @ weight`. Only large or narrow dense products on an x86 CPU take another way."""
    if isinstance(h, Sparse):
        return h @ weight
    work = h.shape[0] * weight.numel()
    if work < _TINY or not (_ONEDNN and h.is_cpu):
        return h @ weight
    if work < (_SMALL if _AVX512 else _LARGE):
        narrow = weight.shape[1] < _LANES  # the transposed product then fills the registers
        return (weight.T @ h.T).T if narrow else h @ weight
    return _DenseProduct.apply(h, weight)


def left_first_is_cheaper(a: Sparse, weight: Tensor) -> bool:
    """Does (A H) W take less work than A (H W)? It does when A has few rows, as a sample's has."""
    (rows, columns), gathers = a.shape, _SPARSE_COST * a.pattern.entries
    inputs, outputs = (max(width, _LANES) for width in weight.shape)
    left_first = gathers * inputs + rows * inputs * outputs
    right_first = gathers * outputs + columns * inputs * outputs
    return left_first < 0.9 * right_first  # near a tie, A (H W) keeps one array fewer


def flat(x: Tensor) -> Tensor:
    """A view if `x` is contiguous, or else a copy. The extra axis lets all threads make that."""
    return x[None].flatten()


class _DenseProduct(torch.autograd.Function):
    """H W through oneDNN, which torch ships."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(h, weight)
        return _linear(h, weight.T)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None]:
        h, weight = ctx.saved_tensors
        for_weight = _crossed(h, grad) if ctx.needs_input_grad[1] else None
        return _linear(grad, weight) if ctx.needs_input_grad[0] else None, for_weight


def _linear(h: Tensor, weight: Tensor) -> Tensor:
    """H Wᵀ."""
    return torch.ops.mkldnn._linear_pointwise.default(h, weight, None, "none", [], "")


def _crossed(h: Tensor, grad: Tensor) -> Tensor:
    """Hᵀ G, which oneDNN offers as the weight gradient of a 1x1 convolution over the nodes."""
    if h.numel() * grad.shape[1] < _LARGE or torch.get_num_threads() == 1 or not _AVX512:
        return (grad.T @ h).T if grad.shape[1] < h.shape[1] else h.T @ grad  # wide rows are quicker
    image, signal = (x.contiguous()[None, :, None].permute(0, 3, 1, 2) for x in (grad, h))
    kernel = h.new_empty(h.shape[1], grad.shape[1], 1, 1)
    one, zero, wanted = [1, 1], [0, 0], [False, True, False]
    return torch.ops.aten.convolution_backward(
        signal, image, kernel, None, one, zero, one, False, zero, 1, wanted
    )[1][:, :, 0, 0]
