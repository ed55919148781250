"""How fast an epoch could be on this machine, were it nothing but its matrix products."""

import time
from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from gcnpipe.nn.kernels.products import matmul


class Machine(NamedTuple):
    flops: float
    bandwidth: float  # bytes a second

    def __str__(self) -> str:
        return (
            f"{torch.get_num_threads()} threads: {self.flops / 1e9:.0f} GFLOP/s in float32 "
            f"products, {self.bandwidth / 1e9:.0f} GB/s in copies."
        )


def measure() -> Machine:
    square, source, target = torch.ones(2048, 2048), torch.ones(2**26), torch.ones(2**26)
    product = _best(lambda: matmul(square, square))
    return Machine(2 * 2048**3 / product, 2 * source.nbytes / _best(lambda: target.copy_(source)))


def seconds(epoch: Callable[[], object], machine: Machine) -> float:
    """Each product takes the longer of its arithmetic and of moving its operands once."""
    total = 0.0

    class Counter(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            nonlocal total
            result = function(*args, **kwargs or {})
            name = function.__name__.split(".")[0]
            if name in ("mm", "bmm", "matmul", "_linear_pointwise"):
                work = args[0].numel() * result.shape[-1]
            elif name == "convolution_backward":
                work = args[0].numel() * args[1].shape[1]
            elif "embedding_bag" in name:
                work = len(args[1]) * args[0].shape[1]
            elif name == "sparse_sampled_addmm":
                args, result = (args[0].col_indices(), *args[1:]), result.values()
                work = len(result) * args[1].shape[1]
            else:
                return result
            outputs = result if isinstance(result, tuple) else (result,)
            moved = sum(t.nbytes for t in (*args, outputs[0]) if isinstance(t, torch.Tensor))
            total += max(2 * work / machine.flops, moved / machine.bandwidth)
            return result

    with Counter():
        epoch()
    return total


def _best(job: Callable[[], object]) -> float:
    took = []
    for _ in range(7):
        start = time.perf_counter()
        job()
        took.append(time.perf_counter() - start)
    return min(took)
