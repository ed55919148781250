"""One message for a file that its library cannot parse."""

import pickle
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from gcnpipe.core.errors import UserError

_FAULTS = (
    EOFError,
    MemoryError,  # a header that claims an absurd shape
    OSError,
    RuntimeError,  # a zip that is encrypted, or packed by an unknown method
    ValueError,
    pa.ArrowException,
    pickle.UnpicklingError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


@contextmanager
def reading(path: Path, form: str, *faults: type[Exception]) -> Iterator[None]:
    """Name the file if it is missing, or the block raises a parser's error or one of `faults`."""
    if not path.exists():
        raise UserError(f"{path} not found. Check the path.")
    try:
        yield
    except UserError:
        raise
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except _FAULTS + faults as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise UserError(
            f"{path} cannot be read as {form} ({cause}). Check the file, or save it again."
        ) from None
