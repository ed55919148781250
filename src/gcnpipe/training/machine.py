"""The device and the threads that training uses. Each setting here is undone afterwards."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import joblib
import torch
lazy import psutil

from gcnpipe.core.errors import UserError

_END_WORKERS = getattr(ctypes.CDLL(torch._C.__file__), "omp_pause_resource_all", None)
_OMP_PAUSE_SOFT = 1  # from omp.h


def pick_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UserError("train.device is cuda, but torch finds no GPU. Set it to cpu or auto.")
    if (index := int(os.environ.get("LOCAL_RANK", 0))) >= torch.cuda.device_count():
        raise UserError("there are more ranks than GPUs. Lower torchrun's --nproc-per-node.")
    return torch.device("cuda", index)


@contextmanager
def deterministic(device: torch.device) -> Iterator[None]:
    """On a GPU, allow only kernels that repeat exactly. The CPU's that we use all do."""
    if device.type == "cpu":
        yield
        return
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError("the GPU ran out of memory. Lower train.memory_gb to sample.") from None
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)


def usable_cores() -> int:
    """The user's `OMP_NUM_THREADS`, or else this process's share of a container's CPU quota."""
    if "OMP_NUM_THREADS" not in os.environ:
        return min(torch.get_num_threads(), joblib.cpu_count())
    if _torchrun_chose_threads():
        ranks = int(os.environ["LOCAL_WORLD_SIZE"])
        return max(1, joblib.cpu_count(only_physical_cores=True) // ranks)
    return torch.get_num_threads()


def _torchrun_chose_threads() -> bool:
    """It sets `OMP_NUM_THREADS` to 1 for its ranks, unless it was itself started with a number."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["OMP_NUM_THREADS"] != "1":
        return False
    try:
        return "OMP_NUM_THREADS" not in psutil.Process(os.getppid()).environ()
    except psutil.Error:
        return False


@contextmanager
def threaded(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def flushing_denormals() -> Iterator[None]:
    """Decayed weights shrink into numbers that are slow to multiply."""
    before = sys.float_info.min / 2 == 0  # torch has no getter
    _set_flush_to_zero(True)
    try:
        yield
    finally:
        _set_flush_to_zero(before)


def _set_flush_to_zero(on: bool) -> None:
    """Torch sets it for this thread alone. OpenMP's workers copy it when they start: renew them."""
    torch.set_flush_denormal(on)
    if _END_WORKERS and torch.get_num_threads() > 1:
        _END_WORKERS(_OMP_PAUSE_SOFT)
