"""The one sparse operator. `a @ h` is differentiable, repeats exactly, and runs on any device."""

import warnings
from functools import cache, cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor
from torch.nn import functional

from gcnpipe.data.arrays import Array

# What `functional.embedding_bag` calls, after checks that take as long as a small product.
_KERNEL = getattr(torch, "_embedding_bag_forward_only", None)
_CACHED = 2**17  # entries; up to here, 64-bit indices gather quicker than 32-bit ones


class Pattern:
    """Where a CSR matrix has entries. What follows from that alone is worked out once."""

    def __init__(self, indptr: Array, indices: Array, width: int, device: torch.device) -> None:
        self.shape = (len(indptr) - 1, width)
        self.device, self.entries = device, len(indices)
        self._host = indices, indptr
        self.indptr, self.columns = self._tensor(indptr), self._tensor(indices)
        self._tiles: dict[int, Pattern] = {}

    @cached_property
    def rows(self) -> Tensor:
        """The row of each entry."""
        return self._tensor(np.arange(self.shape[0], dtype=np.int32).repeat(np.diff(self._host[1])))

    @cached_property
    def transposed(self) -> tuple[Pattern, Tensor]:
        """The transpose's pattern, and where each of its entries lies in this one."""
        places = np.arange(self.entries, dtype=np.int32)
        flipped = sp.csr_array((places, *self._host), self.shape).tocsc()
        pattern = Pattern(flipped.indptr, flipped.indices, self.shape[0], self.device)
        order = self._tensor(flipped.data)
        return pattern, order.long() if self.entries < _CACHED else order

    @cached_property
    def by_row(self) -> Sparse:
        """[entries, rows]: multiplying by it hands each entry its row's values."""
        return row_selector(self.rows.cpu().numpy(), self.shape[0], self.device)

    @cached_property
    def by_column(self) -> Sparse:
        return row_selector(self._host[0], self.shape[1], self.device)

    def tiled(self, copies: int) -> Pattern:
        """The pattern repeated down a diagonal, so that one product serves several heads."""
        if copies not in self._tiles:
            indices, indptr = self._host
            shift = np.arange(copies)[:, None]
            indptr = np.r_[0, (indptr[1:] + shift * len(indices)).ravel()]
            indices = (indices + shift * self.shape[1]).ravel()
            self._tiles[copies] = Pattern(indptr, indices, copies * self.shape[1], self.device)
        return self._tiles[copies]

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array.astype(np.int32, copy=False)).to(self.device)


class Sparse:
    """A CSR matrix to multiply dense ones by."""

    def __init__(self, pattern: Pattern, values: Tensor) -> None:
        self.pattern, self.values, self.shape = pattern, values, pattern.shape
        self._transpose: Sparse | None = None

    @classmethod
    def from_scipy(cls, matrix: sp.csr_array, device: torch.device) -> Sparse:
        pattern = Pattern(matrix.indptr, matrix.indices, matrix.shape[1], device)
        return cls(pattern, torch.from_numpy(matrix.data).to(device))

    def with_values(self, values: Tensor) -> Sparse:
        return Sparse(self.pattern, values)

    def symmetric(self) -> Sparse:
        """Promise that the matrix is its own transpose, which then takes no time or memory."""
        self._transpose = Sparse(self.pattern, self.values)
        return self

    def transpose(self) -> Sparse:
        if self._transpose is None:
            pattern, places = self.pattern.transposed
            self._transpose = Sparse(pattern, self.values.index_select(0, places))
        return self._transpose

    def __matmul__(self, dense: Tensor) -> Tensor:
        if torch.is_grad_enabled() and (dense.requires_grad or self.values.requires_grad):
            return _Product.apply(dense, self.values, self)
        return _multiply(self, dense)


def row_selector(places: Array, width: int, device: torch.device) -> Sparse:
    """The matrix whose product with H is H[places]. Its backward pass beats indexing's."""
    pattern = Pattern(np.arange(len(places) + 1), places, width, device)
    return Sparse(pattern, torch.ones(len(places), device=device))


def _multiply(matrix: Sparse, dense: Tensor) -> Tensor:
    """Each row of the product is a weighted sum of rows of `dense`: an embedding bag."""
    columns, indptr, dense = matrix.pattern.columns, matrix.pattern.indptr, dense.contiguous()
    if _KERNEL:
        return _KERNEL(dense, columns, indptr, False, 0, False, matrix.values, True)[0]
    return functional.embedding_bag(
        columns,
        dense,
        indptr,
        mode="sum",
        per_sample_weights=matrix.values,
        include_last_offset=True,
    )


class _Product(torch.autograd.Function):
    """For Y = A H: dH = Aᵀ dY, and dA[i, j] = dY[i] · H[j] at A's entries."""

    @staticmethod
    def forward(ctx: Any, dense: Tensor, values: Tensor, matrix: Sparse) -> Tensor:
        if values.requires_grad:
            matrix = matrix.with_values(values.detach())
            ctx.save_for_backward(dense)
        ctx.matrix = matrix
        return _multiply(matrix, dense)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, Tensor | None, None]:
        for_dense = for_values = None
        if ctx.needs_input_grad[0]:
            for_dense = _multiply(ctx.matrix.transpose(), grad)
        if ctx.needs_input_grad[1]:
            for_values = _dots(ctx.matrix.pattern, grad, ctx.saved_tensors[0])
        return for_dense, for_values, None


def _dots(at: Pattern, left: Tensor, right: Tensor) -> Tensor:
    """left[i] · right[j], for each entry (i, j). None may be stored twice."""
    assert at.entries <= len(left) * len(right)  # or torch writes past the end of `out`
    _silence_beta_warning()
    parts = at.indptr, at.columns, left.new_zeros(at.entries)
    out = torch.sparse_csr_tensor(*parts, at.shape, check_invariants=False)
    return torch.sparse.sampled_addmm(out, left.contiguous(), right.T, out=out).values()


@cache
def _silence_beta_warning() -> None:
    """Torch warns of the first CSR tensor in a process, so make that one here."""
    with warnings.catch_warnings(action="ignore"):
        torch.zeros(1, 1).to_sparse_csr()
