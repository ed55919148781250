"""The bytes of a text file, as UTF-8."""

import codecs
from dataclasses import replace
from pathlib import Path

import chardet

from gcnpipe.core.errors import UserError
from gcnpipe.data.graph import Graph
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.infer.header import Hints

_UTF8 = ["ascii", "utf-8", "utf-8-sig"]
_WITH_BOM = ["utf-16", "utf-32"]
_WESTERN = "cp1252"
_CANDIDATES = [*_UTF8, *_WITH_BOM, "utf-16-le", "utf-16-be"]
_CANDIDATES += [f"cp{page}" for page in [*range(1250, 1258), 932, 949]] + ["gb18030", "big5hkscs"]


def read_utf8(path: Path, hints: Hints) -> tuple[bytes, str | None]:
    """The content, and the encoding that it had if that was not UTF-8.

    A stated encoding does not displace Unicode, so a file that has since been saved as UTF-8 is
    not garbled.
    """
    content, key = limits.read_bytes(path), f"prepare.encodings.{hints.role}"
    guess = chardet.detect(
        content,
        max_bytes=len(content) + 1,
        include_encodings=_CANDIDATES,
        no_match_encoding=_WESTERN,
        compat_names=False,
    )["encoding"]
    if guess is None or guess in _UTF8:  # None is no text at all, as parsing will say
        return content.removeprefix(codecs.BOM_UTF8), None
    encoding = guess if guess in _WITH_BOM else hints.encoding
    encoding = encoding or (_WESTERN if _is_western(content, guess) else "utf-8")
    try:
        utf8 = content.decode(encoding).encode()
    except LookupError:
        raise UserError(f"{key} cannot be {encoding!r}. Name one such as cp1252.") from None
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UserError(
            f"{path}: line {line} is not {encoding} text. Mend that line, or save the file as "
            f"UTF-8. If all of it has another encoding, name that with --encoding ({key}). "
            f"Western Windows has {_WESTERN}; the best guess is --encoding {hints.role}={guess}."
        ) from None
    return utf8, None if utf8 == content else encoding


def _is_western(content: bytes, guess: str) -> bool:
    """Does the guess give the text that Western Windows would, with none of it in UTF-8?

    A table has too few words for any other guess to be taken on trust.
    """
    same = content.decode(guess, "replace") == content.decode(_WESTERN, "ignore")
    return same and content.decode("utf-8", "ignore").isascii()


def with_encoding(graph: Graph, role: str, file: str, encoding: str | None) -> Graph:
    """The graph, with the encoding of one of its files said and recorded if it is not UTF-8."""
    if encoding is None:
        return graph
    params = graph.params.replace(encodings=graph.params.encodings | {role: encoding})
    note = f"Encoding of {file}: {encoding}; --encoding {role}=NAME names another"
    return replace(graph, params=params, notes=[*graph.notes, note])
