"""Getting the most, repeatably, out of the machine at hand."""

import ctypes
import multiprocessing
import os
import platform
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any, TypeVar

import joblib
import torch

from gcnpipe.core.errors import UserError

T = TypeVar("T")

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h
_END_WORKERS = getattr(ctypes.CDLL(torch._C.__file__), "omp_pause_resource_all", None)
_OMP_PAUSE_SOFT = 1  # from omp.h
_PR_SET_PDEATHSIG = 1  # from prctl.h

# Torch reads each of these once, at its first use, so they have to be set on import.
ENVIRONMENT = {
    "THP_MEM_ALLOC_ENABLE": "1",  # huge pages, which halve an epoch on a large graph
    # oneDNN and torch's wrapper of it would each keep kernels for 1,024 shapes. Sampled batches
    # all differ in shape, and would fill them with a gigabyte.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
    "LRU_CACHE_CAPACITY": "128",
}
os.environ.update({name: os.environ.get(name, value) for name, value in ENVIRONMENT.items()})


def pick_device(name: str) -> torch.device:
    if name == "cpu" or (name == "auto" and not torch.cuda.is_available()):
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise UserError("train.device is cuda, but torch finds no GPU. Set it to cpu or auto.")
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # cuBLAS repeats only with this
    if (index := int(os.environ.get("LOCAL_RANK", 0))) >= torch.cuda.device_count():
        raise UserError("there are more ranks than GPUs. Lower torchrun's --nproc-per-node.")
    return torch.device("cuda", index)


@contextmanager
def using(device: torch.device) -> Iterator[None]:
    """On a GPU, allow only kernels that repeat exactly. The CPU's that we use all do."""
    if device.type == "cpu":
        yield
        return
    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        yield
    except torch.OutOfMemoryError:
        raise UserError("the GPU ran out of memory. Lower train.memory_gb to sample.") from None
    finally:
        torch.use_deterministic_algorithms(before)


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
    import psutil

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
def tuned(threads: int, large: bool) -> Iterator[None]:
    """Settings for a training loop."""
    with _reusing_memory(large), threaded(threads), _flushing_denormals():
        yield


@contextmanager
def _reusing_memory(large: bool) -> Iterator[None]:
    """Fresh pages from the kernel cost as much as the arithmetic on them."""
    if not _GLIBC:
        yield
        return
    # On a large graph the big arrays are fresh anyway, and keeping the rest only adds to them.
    _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**22 if large else 2**25)
    _GLIBC.mallopt(_M_TRIM_THRESHOLD, 2**30)
    try:
        yield
    finally:
        # The old values cannot be read. These are the ones that glibc rises to by itself.
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**25)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 2**26)
        _GLIBC.malloc_trim(0)  # hand back what was kept for reuse


@contextmanager
def _flushing_denormals() -> Iterator[None]:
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


def can_fork() -> bool:
    if torch.accelerator.device_count():  # autograd then has threads, and refuses to run in a fork
        return False
    return platform.system() == "Linux" and not (
        _adopted or multiprocessing.current_process().daemon
    )


def forked_map(job: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    """`job(0)`, `job(1)`, ... in processes that share this one's memory, a thread each."""
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, initializer=_adopt, initargs=(job, os.getpid()))
    try:
        yield from pool.map(_work, range(count))
    except BrokenProcessPool:
        raise UserError("a training process was killed. Lower train.memory_gb.") from None
    finally:
        pool.shutdown(cancel_futures=True)


_adopted: list[Callable[[int], Any]] = []


def _adopt(job: Callable[[int], Any], parent: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # never outlive a killed parent
    if os.getppid() != parent:  # it was killed before that took hold
        os._exit(1)
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
    _adopted.append(job)


def _work(index: int) -> Any:
    return _adopted[0](index)
