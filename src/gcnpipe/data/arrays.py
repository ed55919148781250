"""Arrays on disk. They load memory-mapped, so a stage pays only for the rows it reads."""

import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from gcnpipe.core.files import atomic, require

Array = np.ndarray[Any, np.dtype[Any]]

_ZIP_HEADER = 30  # bytes before a member's name
_ZIP64_FIELD = 20
_ALIGNMENT = 64


def chunks(rows: int, width: int = 1) -> Iterator[slice]:
    """Slices that walk a `rows` x `width` array about four million cells at a time."""
    step = max(1, 2**22 // max(1, width))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def save_arrays(path: Path, **arrays: Array) -> None:
    """Write an ordinary uncompressed .npz, padded so that each array is aligned in the file."""
    with atomic(path) as partial, partial.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            used = file.tell() + _ZIP_HEADER + len(member.filename) + _ZIP64_FIELD + 4
            padding = -used % _ALIGNMENT
            member.extra = struct.pack("<HH", 0xD935, padding) + bytes(padding)  # zipalign's tag
            with archive.open(member, "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, np.asarray(array, order="C"), allow_pickle=False)


def load_if_any(path: Path) -> dict[str, Array]:
    """Nothing from an absent file. An empty one says the same, and can replace an earlier one."""
    return load_arrays(path) if path.exists() else {}


def load_arrays(path: Path) -> dict[str, Array]:
    """Map what `save_arrays` wrote. Writing to an array never changes the file."""
    arrays = {}
    with require(path).open("rb") as file, zipfile.ZipFile(file) as archive:
        # A bare buffer: SciPy would copy an array that it sees to be a small view of a larger one.
        whole = np.memmap(path, mode="c").data
        for member in archive.infolist():
            file.seek(member.header_offset + _ZIP_HEADER - 4)
            file.seek(sum(struct.unpack("<HH", file.read(4))), 1)  # past the name and the padding
            np.lib.format.read_magic(file)
            shape, _, dtype = np.lib.format.read_array_header_1_0(file)
            content = np.frombuffer(whole, dtype, int(np.prod(shape)), file.tell())
            arrays[member.filename.removesuffix(".npy")] = content.reshape(shape)
    return arrays
