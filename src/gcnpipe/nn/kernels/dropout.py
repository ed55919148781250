"""Dropout. A pass that is given `DropoutMasks` is a training pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnpipe.nn.kernels.products import Features, flat
from gcnpipe.nn.kernels.sparse import Sparse

_WINDOW = 2**18  # floats: a megabyte, which stays in the cache


class DropoutMasks:
    """Drawing a random number for each value would take longer than the rest of an epoch.

    So each rate has one long mask, drawn once, and each use reads it from a new random offset.
    """

    def __init__(self, seed: list[int], device: torch.device) -> None:
        self._seed, self._device = seed, device
        self._masks: dict[float, Tensor] = {}
        self._origin = self._state = int(np.random.default_rng(seed).integers(2**62))

    def start(self, epoch: int) -> None:
        """Offsets follow from the seed and the epoch alone, so a resumed run repeats them."""
        self._state = self._origin + epoch * 0x9E3779B97F4A7C15  # 2^64 over the golden ratio

    def drop(self, x: Features, rate: float) -> Any:
        """Zero each stored value with probability `rate`, and scale the rest to keep the mean."""
        if not rate:
            return x
        if isinstance(x, Sparse):
            return x.with_values(self.drop(x.values, rate))
        if x.numel() <= _WINDOW:
            return x * self._window(x.shape, rate)
        return _Masked.apply(x, rate, self)

    def drop_nodes(self, x: Features, rate: float) -> Features:
        """Zero whole rows."""
        if not rate:
            return x
        keep = self.drop(torch.ones(x.shape[0], device=self._device), rate)
        if isinstance(x, Sparse):
            return x.with_values(keep.index_select(0, x.pattern.rows).mul_(x.values))
        return x * keep[:, None]

    def windows(self, count: int, rate: float) -> list[Tensor]:
        """Windows that, end to end, cover `count` values. They are views, and cost no memory."""
        sizes = (min(_WINDOW, count - start) for start in range(0, count, _WINDOW))
        return [self._window((size,), rate) for size in sizes]

    def _window(self, shape: tuple[int, ...], rate: float) -> Tensor:
        if rate not in self._masks:
            rng = np.random.default_rng([*self._seed, int(rate * 1e6)])
            kept = rng.random(2 * _WINDOW, np.float32) >= rate
            self._masks[rate] = torch.from_numpy(kept / np.float32(1 - rate)).to(self._device)
        self._state = (self._state * 6364136223846793005 + 1) % 2**64  # Knuth's MMIX multiplier
        strides = (shape[1], 1) if len(shape) == 2 else (1,)
        return self._masks[rate].as_strided(shape, strides, self._state * _WINDOW >> 64)


def relu_dropout(h: Tensor, rate: float, masks: DropoutMasks | None) -> Tensor:
    """ReLU, then dropout when training. Overwrites `h`."""
    if masks and rate and h.numel() > _WINDOW:
        return _ReluDropout.apply(h.contiguous(), rate, masks)
    return masks.drop(h.relu_(), rate) if masks else h.relu_()


def _multiply(x: Tensor, windows: list[Tensor], out: Tensor) -> Tensor:
    pieces = flat(x).split(_WINDOW), out.view(-1).split(_WINDOW)
    for mask, piece, target in zip(windows, *pieces, strict=True):
        torch.mul(piece, mask, out=target)
    return out


class _Masked(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, rate: float, masks: DropoutMasks) -> Tensor:
        ctx.windows = masks.windows(x.numel(), rate)
        return _multiply(x, ctx.windows, x.new_empty(x.shape))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return _multiply(grad, ctx.windows, grad.new_empty(grad.shape)), None, None


class _ReluDropout(torch.autograd.Function):
    """Both in one array, which then becomes the gradient: it is positive just where that passes.

    Every layer that read the array has had its backward pass by then.
    """

    @staticmethod
    def forward(ctx: Any, h: Tensor, rate: float, masks: DropoutMasks) -> Tensor:
        ctx.mark_dirty(h)
        ctx.save_for_backward(_multiply(h, masks.windows(h.numel(), rate), h).relu_())
        ctx.scale = 1 / (1 - rate)
        return h

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        out = ctx.saved_tensors[0].detach()
        torch.addcmul(out.new_zeros(()), out.sign_(), grad, value=ctx.scale, out=out)
        return out, None, None
