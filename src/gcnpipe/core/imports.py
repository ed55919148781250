"""Import less. Most of a command's time, on all but large graphs, goes into loading libraries."""

import atexit
import gc
import sys
from importlib import import_module


def speed_up_imports() -> None:
    """For the stages and the CLI, which own their process. Each import of ours becomes `lazy`."""
    gc.set_threshold(200_000)  # what imports make is never garbage, and is slow to search
    atexit.register(gc.freeze)
    ours = ("gcnpipe", "stages", "__main__")
    sys.set_lazy_imports_filter(lambda importer, name, names: (importer or "").startswith(ours))
    sys.set_lazy_imports("all")


def import_without(library: str, *optional: str) -> None:
    """Keep a library from loading those of its optional packages that nothing else has loaded."""
    hidden = [name for name in optional if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module(library)
    finally:
        for name in hidden:
            del sys.modules[name]
