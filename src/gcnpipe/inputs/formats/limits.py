"""How large an input may be. docs/input.md states these limits."""

import gzip
import io
import zipfile
from collections.abc import Iterable
from pathlib import Path

from gcnpipe.core.errors import UserError

GZIP = b"\x1f\x8b"
MIB = 2**20
MAX_BYTES = 8192 * MIB  # any one file, once unpacked
MAX_DOCUMENT_BYTES = 512 * MIB  # JSON, pickles and sheets become Python objects, ten times as large
MAX_SHEET_CELLS = 20_000_000
MAX_ROW_BYTES = 16 * MIB
MAX_COLUMNS = 50_000
MAX_MEMBERS = 10_000

# Text and numbers pack 3 to 20 times. Bags of words pack far tighter, but are small.
MAX_EXPANSION = 100
FREE_EXPANSION = 512 * MIB


def check(path: Path, count: int, limit: int, unit: str, remedy: str) -> None:
    if count > limit:
        raise UserError(f"{path} is over the limit of {limit:,} {unit}. {remedy}")


def check_total(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    remedy = "Leave out what is not needed, or save it as Parquet or as a sparse matrix."
    check(path, -(-size // MIB), limit // MIB, "MiB", remedy)


def check_size(path: Path, size: int, limit: int = MAX_BYTES) -> None:
    """`size` is what the file holds, in bytes, once unpacked."""
    check_total(path, size, limit)
    if size > max(FREE_EXPANSION, MAX_EXPANSION * path.stat().st_size):
        raise UserError(
            f"{path} unpacks to over {FREE_EXPANSION // MIB} MiB and over {MAX_EXPANSION} times "
            "its size, which is the limit. If you trust it, unpack it or save it uncompressed."
        )


def check_columns(path: Path, columns: int) -> None:
    check(path, columns, MAX_COLUMNS, "columns", "Give wide features as a matrix file.")


def check_members(path: Path, members: int) -> None:
    check(path, members, MAX_MEMBERS, "members", "Pack only the graph's own files.")


def check_zip(path: Path, members: Iterable[zipfile.ZipInfo], limit: int = MAX_BYTES) -> None:
    """zipfile never gives more of a member than the size that its entry declares."""
    check_size(path, sum(member.file_size for member in members), limit)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    check_size(path, path.stat().st_size, limit)
    if not starts_with(path, GZIP):
        return path.read_bytes()
    content = io.BytesIO()
    with gzip.open(path) as stream:
        while block := stream.read(16 * MIB):
            check_size(path, content.tell() + len(block), limit)
            content.write(block)
    return content.getvalue()


def starts_with(path: Path, magic: bytes) -> bool:
    with path.open("rb") as file:
        return file.read(len(magic)) == magic
