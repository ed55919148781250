"""Import less. Most of a command's time, on all but large graphs, goes into loading libraries."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


def speed_up_imports() -> None:
    """For the stages and the CLI, which own their process. Each import of ours becomes `lazy`."""
    gc.set_threshold(200_000)  # what imports make is never garbage, and is slow to search
    atexit.register(gc.freeze)
    ours = ("gcnpipe", "stages", "__main__")
    sys.set_lazy_imports_filter(lambda importer, name, names: (importer or "").startswith(ours))
    sys.set_lazy_imports("all")


@contextmanager
def as_if_absent(*packages: str) -> Iterator[None]:
    """Keep a library from loading the optional packages that nothing else has loaded."""
    hidden = [name for name in packages if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
