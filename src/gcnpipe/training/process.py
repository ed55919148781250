"""Settings that hold for a whole process. Only the stages and the CLI, which own theirs, ask."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h

ENVIRONMENT = {
    "THP_MEM_ALLOC_ENABLE": "1",  # huge pages for large arrays
    # oneDNN and torch's wrapper of it would each keep kernels for 1,024 shapes. Sampled batches
    # all differ in shape, and would fill them with a gigabyte.
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
    "LRU_CACHE_CAPACITY": "128",
}


def set_environment() -> None:
    """Call this before any torch work, as torch reads each variable once. The user's own stay."""
    for name, value in ENVIRONMENT.items():
        os.environ.setdefault(name, value)


@contextmanager
def reusing_memory(large: bool = False) -> Iterator[None]:
    """Keep freed memory: fresh pages from the kernel cost as much as the arithmetic on them."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    glibc = ctypes.CDLL(None)
    # On a large graph the big arrays are fresh anyway, and keeping the rest only adds to them.
    glibc.mallopt(_M_MMAP_THRESHOLD, 2**22 if large else 2**25)
    glibc.mallopt(_M_TRIM_THRESHOLD, 2**30)
    try:
        yield
    finally:
        # The old values cannot be read. These are the ones that glibc rises to by itself.
        glibc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        glibc.mallopt(_M_TRIM_THRESHOLD, 2**26)
        glibc.malloc_trim(0)  # hand back what was kept for reuse
