"""Tables in Excel workbooks. Cells become text, and then follow the rules of a CSV file."""

import re
import zipfile
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from gcnpipe.data.params import fold
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.infer.header import HEAD_ROWS, Hints, find_header, text_table
from gcnpipe.inputs.table import Table

_EXACT = 10**15  # Excel keeps 15 digits
# A cell with a style but no value, or a row with a height but no cells, takes no memory.
_EMPTY = rb"<((?:\w+:)?%b)\s[^<>]*(?:/>|>\s*</\1>)"


def read_xlsx(path: Path, hints: Hints) -> Table:
    """The sheet that is named for its role, such as 'edges'; or else the largest."""
    with reading(path, "an xlsx workbook", CalamineError):
        _check_limits(path)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            named = [name for name in shown if fold(name) == hints.role]
            sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in named or shown)
            sheet = max(sheets, key=lambda each: each.height * each.width)
            grid = sheet.to_python()
    columns = [list(map(_text, column)) for column in zip(*grid, strict=True)]
    rows = [[column[n].strip() for column in columns] for n in range(min(len(grid), HEAD_ROWS))]
    header = find_header(rows, hints)
    start, names = (0, None) if header is None else (header + 1, rows[header])
    arrays = [pa.array(column[start:], pa.string()) for column in columns]
    name = f"{path} (sheet {sheet.name!r})" if len(shown) > 1 else str(path)
    return text_table(name, arrays, names, ".")


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _EXACT else f"{cell:.15e}"
    return str(cell)


def _check_limits(path: Path) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away could fill the memory."""
    with zipfile.ZipFile(path) as archive:
        limits.check_members(path, len(archive.namelist()))
        limits.check_zip(path, archive.infolist(), limits.MAX_DOCUMENT_BYTES)
        for member in archive.infolist():
            xml = archive.read(member)  # fails if the member is longer than it declares
            if b"sheetData" in xml:
                xml = re.sub(_EMPTY % b"row", b"", re.sub(_EMPTY % b"c", b"", xml))
                rows = max(map(int, re.findall(rb"""\br=["'][A-Z]*(\d{1,10})""", xml)), default=0)
                letters = set(re.findall(rb"""\br=["']([A-Z]{1,8})\d""", xml))
                cells = rows * max(map(_column_number, letters), default=0)
                remedy = "Delete stray cells far from the table, or save it as CSV or Parquet."
                limits.check(path, cells, limits.MAX_SHEET_CELLS, "cells in a sheet", remedy)


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
