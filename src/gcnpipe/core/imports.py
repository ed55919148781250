"""Import less. Most of a command's time, on all but large graphs, goes into loading libraries."""

import atexit
import gc
import sys
from importlib import import_module

OURS = "gcnpipe", "stages", "__main__"
# Libraries' imports that can wait too, by importer. Most cannot, as they depend on their order.
DEFERRED = {
    "torch": ("torch._meta_registrations", "torch.quantization"),  # 0.3 s, mostly for compiling
    "scipy._lib._util": ("scipy._lib._array_api",),  # 0.15 s, and scipy.sparse never calls it
    "scipy.optimize": ("scipy.optimize",),  # 0.1 s for the solvers other than L-BFGS
    "scipy.optimize._minimize": ("scipy.optimize",),
}


def speed_up_imports() -> None:
    """For the stages and the CLI, which own their process. Each import of ours becomes `lazy`."""
    gc.set_threshold(200_000)  # what imports make is never garbage, and is slow to search
    atexit.register(gc.freeze)
    sys.set_lazy_imports_filter(_can_wait)
    sys.set_lazy_imports("all")


def _can_wait(importer: str | None, module: str, names: tuple[str, ...] | None) -> bool:
    importer = importer or ""
    first = f"{module}.{names[0]}" if names else module
    return importer.startswith(OURS) or first.startswith(DEFERRED.get(importer, ()))


def import_without(library: str, *optional: str) -> None:
    """Keep a library from loading those of its optional packages that nothing else has loaded."""
    hidden = [name for name in optional if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module(library)
    finally:
        for name in hidden:
            del sys.modules[name]
