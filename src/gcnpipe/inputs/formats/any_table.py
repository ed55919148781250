"""A table, in whichever format its first bytes show."""

import re
from dataclasses import replace
from pathlib import Path

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.archives import archive_format
from gcnpipe.inputs.formats.delimited import read_delimited
from gcnpipe.inputs.formats.encoding import read_utf8
from gcnpipe.inputs.formats.parquet import read_parquet
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.formats.part_files import read_parts
from gcnpipe.inputs.formats.records import JSON_START, read_records
from gcnpipe.inputs.formats.xlsx import read_xlsx
from gcnpipe.inputs.infer.header import Hints
from gcnpipe.inputs.table import Table


def read_table(path: Path, hints: Hints) -> Table:
    keyed = replace(hints, role=hints.key or hints.role)  # names its encoding and its sheet
    with reading(path, "a table"):
        if path.is_dir():
            return read_parts(path, lambda part: read_table(part, hints))
        if limits.starts_with(path, b"PAR1"):
            return read_parquet(path, hints)
        if (form := archive_format(path)) == "xlsx":
            return read_xlsx(path, keyed)
        if form or path.suffix.lower() in (".npy", ".xls"):
            kind = "an archive" if form else f"an {path.suffix} file"
            raise UserError(
                f"{path} is {kind}, not a table that can be read. "
                f"Give {hints.role} as CSV, JSON Lines, Parquet or xlsx."
            )
        content, encoding = read_utf8(path, keyed)
    if JSON_START.match(content) or (content and path.suffix.lower() in (".jsonl", ".ndjson")):
        return replace(read_records(path, content), encoding=encoding)
    return replace(read_delimited(path, _replace_nuls(content), hints), encoding=encoding)


def _replace_nuls(content: bytes) -> bytes:
    """A bad conversion leaves NULs in place of a few letters. More are binary data, or damage."""
    if b"\0" not in content or 50 * content.count(b"\0") > len(content):
        return content
    if re.search(rb"[\x01-\x08]|\0{9}", content):
        return content
    return content.replace(b"\0", "\N{REPLACEMENT CHARACTER}".encode())
