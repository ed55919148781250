"""What an archive holds. Workbooks, NumPy archives and plain zips all start alike."""

import gzip
import zipfile
from pathlib import Path, PurePosixPath

from gcnpipe.core.errors import UserError, some
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading

TU_SUFFIX = "_graph_indicator.txt"  # of the file by which a TU data set is known


def archive_format(path: Path) -> str:
    """xlsx, npz, tu or linqs; or "" if it is no archive. A zip of anything else is an error."""
    with reading(path, "a table or archive"):
        if limits.starts_with(path, b"PK\x03\x04"):
            return _zip_format(path)
        with gzip.open(path) if limits.starts_with(path, limits.GZIP) else path.open("rb") as file:
            return "linqs" if file.read(263)[257:] in (b"ustar\0", b"ustar ") else ""


def _zip_format(path: Path) -> str:
    with reading(path, "an xlsx workbook or zip archive"), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    if any(name.startswith("xl/") for name in names):
        return "xlsx"
    if "mimetype" in names and "content.xml" in names:
        raise UserError(
            f"{path} is an OpenDocument file (.ods), which is not read. Save its tables as xlsx "
            "or CSV, and give them as nodes and edges."
        )
    if any(name.endswith((".content", ".cites")) for name in names):
        return "linqs"
    if any(name.endswith(TU_SUFFIX) for name in names):
        return "tu"
    if any(name.endswith(".npy") for name in names):
        return "npz"
    raise archive_of_tables(path, names)


def archive_of_tables(path: Path, names: list[str]) -> UserError:
    shown = [n for n in names if not n.endswith("/") and not PurePosixPath(n).name.startswith(".")]
    return UserError(
        f"{path} is an archive of {some(shown, 5) or 'nothing'}. Tables are not read from "
        "archives: unpack it, and give the files as nodes and edges."
    )
