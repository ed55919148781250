"""Several runs side by side, a core each."""

import ctypes
import multiprocessing
import os
import platform
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

import torch

from gcnpipe.core.errors import UserError

_PR_SET_PDEATHSIG = 1  # from prctl.h


def threaded_map[T](work: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    """`work(0)`, `work(1)`, ... in threads, which torch's kernels let run at once."""
    pool = ThreadPoolExecutor(workers, initializer=_start_thread)
    try:
        yield from pool.map(work, range(count))
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)  # the caller stops those that are running
        raise
    pool.shutdown()


def _start_thread() -> None:
    """Both settings belong to a thread."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def can_fork() -> bool:
    if torch.accelerator.device_count():  # autograd then has threads, and refuses to run in a fork
        return False
    return platform.system() == "Linux" and not (
        _adopted or multiprocessing.current_process().daemon
    )


def forked_map[T](work: Callable[[int], T], count: int, workers: int) -> Iterator[T]:
    """`work(0)`, `work(1)`, ... in processes that share this one's memory, a thread each."""
    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, initializer=_adopt, initargs=(work, os.getpid()))
    try:
        yield from pool.map(_call, range(count))
    except BrokenProcessPool:
        raise UserError("a training process was killed. Lower train.memory_gb.") from None
    finally:
        pool.shutdown(cancel_futures=True)


_adopted: list[Callable[[int], Any]] = []


def _adopt(work: Callable[[int], Any], parent: int) -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # never outlive a killed parent
    if os.getppid() != parent:  # it was killed before that took hold
        os._exit(1)
    torch.set_num_threads(1)  # OpenMP's threads do not survive a fork
    _adopted.append(work)


def _call(index: int) -> Any:
    return _adopted[0](index)
