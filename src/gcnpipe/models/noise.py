"""Dropout. A pass that is given `Noise` is a training pass."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from gcnpipe.models.products import Features
from gcnpipe.models.sparse import Sparse

_WINDOW = 2**18  # floats: a megabyte, which stays in the cache


class Noise:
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
        if x.requires_grad:
            return x * self._fresh_mask(x.shape, rate)
        return self.mask_into(x, rate, x.new_empty(x.shape))

    def drop_nodes(self, x: Features, rate: float) -> Features:
        """Zero whole rows."""
        if not rate:
            return x
        keep = self._fresh_mask(x.shape[:1], rate)
        if isinstance(x, Sparse):
            return x.with_values(keep.index_select(0, x.pattern.rows).mul_(x.values))
        return x * keep[:, None]

    def mask_into(self, x: Tensor, rate: float, out: Tensor) -> Tensor:
        for piece, target in zip(
            *(t.view(-1).split(_WINDOW) for t in (x.contiguous(), out)), strict=True
        ):
            torch.mul(piece, self._window(piece.shape, rate), out=target)
        return out

    def _fresh_mask(self, shape: tuple[int, ...], rate: float) -> Tensor:
        ones = torch.ones(shape, device=self._device)
        return self.mask_into(ones, rate, ones)

    def _window(self, shape: torch.Size, rate: float) -> Tensor:
        if rate not in self._masks:
            rng = np.random.default_rng([*self._seed, int(rate * 1e6)])
            kept = rng.random(2 * _WINDOW, np.float32) >= rate
            self._masks[rate] = torch.from_numpy(kept / np.float32(1 - rate)).to(self._device)
        self._state = (self._state * 6364136223846793005 + 1) % 2**64  # Knuth's MMIX multiplier
        strides = (shape[1], 1) if len(shape) == 2 else (1,)
        return self._masks[rate].as_strided(shape, strides, self._state * _WINDOW >> 64)


def activate(h: Tensor, rate: float, noise: Noise | None) -> Tensor:
    """ReLU, then dropout when training. Overwrites `h`."""
    if noise and rate and h.numel() > _WINDOW:
        return _ReluDropout.apply(h.contiguous(), rate, noise)
    return noise.drop(h.relu_(), rate) if noise else h.relu_()


class _ReluDropout(torch.autograd.Function):
    """Saves two arrays. The output is positive just where the gradient passes."""

    @staticmethod
    def forward(ctx: Any, h: Tensor, rate: float, noise: Noise) -> Tensor:
        ctx.mark_dirty(h)
        ctx.save_for_backward(noise.mask_into(h, rate, h).relu_())
        ctx.scale = 1 / (1 - rate)
        return h

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        passed = torch.ops.aten.threshold_backward.default(grad, ctx.saved_tensors[0], 0)
        return passed.mul_(ctx.scale), None, None
