"""The bytes of a text file, as UTF-8."""

import codecs
from pathlib import Path

import chardet

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.infer.header import Hints

_UTF8 = ["ascii", "utf-8", "utf-8-sig"]
_UNICODE = [*_UTF8, "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# One code page for each script. A table has too few words to tell the Latin ones apart.
_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256"]
_CODE_PAGES += ["cp932", "cp949", "gb18030", "big5hkscs"]


def read_utf8(path: Path, hints: Hints) -> tuple[bytes, str | None]:
    """The content, and the encoding that it had if that was not UTF-8.

    A stated encoding takes the place of every code page. It does not displace Unicode, so a file
    that has since been saved as UTF-8 is not garbled.
    """
    content, key = limits.read_bytes(path), f"prepare.encodings.{hints.role}"
    stated = (hints.encoding or "utf-8").lower()
    pages = _CODE_PAGES if stated.startswith("utf") else [stated]
    try:
        encoding = chardet.detect(
            content,
            max_bytes=len(content) + 1,
            include_encodings=[*_UNICODE, *pages],
            no_match_encoding=pages[0],
            compat_names=False,
        )["encoding"]
    except ValueError:
        raise UserError(f"{key} cannot be {hints.encoding!r}. Name one such as cp1252.") from None
    if encoding is None or encoding in _UTF8:  # None is no text at all, as parsing will say
        return content.removeprefix(codecs.BOM_UTF8), None
    try:
        return content.decode(encoding).encode(), encoding
    except UnicodeError:
        raise UserError(
            f"{path} is not {encoding} text. Save it as UTF-8, or name its encoding in {key}."
        ) from None
