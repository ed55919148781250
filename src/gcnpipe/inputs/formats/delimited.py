"""Tables in text files: separated by commas, semicolons, tabs, bars or spaces, plain or gzipped."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from gcnpipe.core.errors import UserError
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.infer.header import HEAD_ROWS, Hints, Row, find_header, text_table, usual_width
from gcnpipe.inputs.table import Table

_SEPARATORS = "\t;,|"  # a tie goes to the earlier one: the commas in 1;0,5 are decimal
_SKIPPED_LINE = re.compile(rb"[ \t]*[\r\n]+|[#%]+(?: [^\r\n]*)?[\r\n]")  # a blank or a comment


def read_delimited(path: Path, content: bytes, hints: Hints) -> Table:
    """`content` is the file's text, as UTF-8."""
    with reading(path, "a table", csv.Error), _long_cells():
        lines = _head(content)[1]
        if b"\0" in b"".join(lines):
            raise UserError(f"{path} is not text. Save it as CSV, JSON Lines, Parquet or xlsx.")
        separator = _separator(lines)
        content = _without_padding(content, separator)
        start, lines = _head(content)
        rows, ends = _parse(lines, separator)
        if not any(map(any, rows)):
            return Table(str(path), pa.table({}))
        limits.check_columns(path, width := usual_width(rows))
        header = find_header(rows, hints)
        if header is None:
            names = _commented_header(content[:start], separator, width, hints)
        else:
            names, start = rows[header], start + sum(map(len, lines[: ends[header]]))
        columns = _columns(path, content, start, separator, width)
    return text_table(str(path), columns, names, "," if separator == ";" else ".")


@contextmanager
def _long_cells() -> Iterator[None]:
    """The csv module's limit on a cell holds for the whole process, so it is put back."""
    before = csv.field_size_limit(limits.MAX_ROW_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _head(content: bytes) -> tuple[int, list[bytes]]:
    """Where the text starts, and its first whole lines: about a megabyte, but at least one."""
    start = 0
    while skipped := _SKIPPED_LINE.match(content, start):
        start = skipped.end()
    block = content[start : start + limits.MAX_ROW_BYTES]
    return start, block[: block.find(b"\n", limits.MIB) + 1 or None].splitlines(True)[:HEAD_ROWS]


def _commented_header(preamble: bytes, separator: str, width: int, hints: Hints) -> Row | None:
    last = preamble.rstrip().splitlines()[-1:] if hints.in_comment else []
    rows, _ = _parse([line.lstrip(b"#% ") for line in last], separator)
    return next((row for row in rows if len(row) == width and hints.is_header(row)), None)


def _parse(lines: list[bytes], separator: str) -> tuple[list[Row], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(map(bytes.decode, lines), delimiter=separator)
    parsed = [([cell.strip() for cell in row], reader.line_num) for row in reader]
    return [row for row, _ in parsed], [end for _, end in parsed]


def _separator(lines: list[bytes]) -> str:
    """The one that cuts the most rows into one number of cells. Spaces are the last resort."""

    def agreeing(separator: str) -> int:
        texts = (line.decode().strip(" \r\n") for line in lines)
        rows = csv.reader(texts, delimiter=separator, skipinitialspace=True)
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: agreeing(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    filled = sum(1 for line in lines if line.strip())
    one_column = not any(b" " in line.strip() for line in lines[:1])  # name, then Ann Lee
    if not one_column and agreeing(" ") > max(2 * scores[best], filled / 2):
        return " "
    return best if scores[best] else ","


def _without_padding(content: bytes, separator: str) -> bytes:
    """Drop the spaces that would make empty cells, or hide an opening quote."""
    if separator == " ":
        signs, padding = [b"  ", b" \n", b" \r", b"\n "], rb"^ +| +(?=[ \r\n]|\Z)"
    else:
        signs, padding = [f'{separator} "'.encode()], f"(?<=[{separator}]) +".encode()
    if b" " in (content[:1], content[-1:]) or any(sign in content for sign in signs):
        return re.sub(rb'("[^"]*")|' + padding, rb"\1", content, flags=re.MULTILINE)
    return content


def _columns(path: Path, content: bytes, start: int, separator: str, width: int) -> list[pa.Array]:
    names = [str(number) for number in range(width)]
    if start == len(content):
        return [pa.array([], pa.string())] * width
    ragged = []

    def on_ragged(row: arrow_csv.InvalidRow) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    quoted = b'"' in content
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[start:]),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=limits.MAX_ROW_BYTES, column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, invalid_row_handler=on_ragged
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        content.decode()  # raises if the encoding is at fault
        if not ragged:
            raise
        text = ragged[0].text
        whole_row = re.compile(rb"(?<![^\r\n])%b(?![^\r\n])" % re.escape(text.encode()))
        line = _lines_before(
            content, row.start() if (row := whole_row.search(content, start)) else 0
        )
        raise UserError(
            f"{path}: line {line + 1} has {ragged[0].actual_columns} cells, and the other rows "
            f"have {width}: {text[:80]!r}. Complete or remove it, and put a cell that holds "
            f"{separator!r} or a quote in quotes."
        ) from None
    if quoted and any(
        pc.any(pc.match_substring_regex(c, r"[\r\n]")).as_py() for c in table.columns
    ):
        _check_quotes(path, content, start, separator)
    return table.columns


def _check_quotes(path: Path, content: bytes, start: int, separator: str) -> None:
    """A cell may span lines. But a quote that was left open would swallow rows in silence."""
    lines = io.TextIOWrapper(io.BytesIO(content[start:]), "utf-8", newline="")
    reader, done = csv.reader(lines, delimiter=separator, strict=True), 0
    while True:
        try:
            if next(reader, None) is None:
                return
        except csv.Error as error:
            # Arrow reads a stray quote within one line as people mean it.
            if reader.line_num > done + 1 or "end of data" in str(error):
                line = _lines_before(content, start) + done + 1
                raise UserError(
                    f"{path}: the quote that opens on line {line} is not closed. "
                    'Put that cell in quotes, and double the quotes inside it ("").'
                ) from None
        done = reader.line_num


def _lines_before(content: bytes, position: int) -> int:
    return max(content.count(end, 0, position) for end in (b"\n", b"\r"))
