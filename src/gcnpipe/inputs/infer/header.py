"""Where a grid of text cells starts, and what its columns are called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median_high, mode

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.data.params import fold
from gcnpipe.inputs.numerals import NUMERAL
from gcnpipe.inputs.table import Table

Row = list[str]
HEAD_ROWS = 200  # rows that show a table's shape
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Hints:
    """What the caller knows of a table before it is read."""

    role: str  # nodes, edges or features
    is_header: Callable[[Row], bool] = lambda row: False
    is_data: Callable[[Row], bool] = lambda row: False
    in_comment: bool = False  # may the header be the last leading comment, as NumPy writes it?
    encoding: str | None = None  # of a text file, if the user or an earlier run has stated it
    key: str | None = None  # in data.files, if that is not the role


def has_any(row: Row, names: Sequence[str | None]) -> bool:
    """Whether the row holds one of the names. A small number is a position, not a name."""
    wanted = {fold(n) for n in names if n and not (n.isdecimal() and int(n) <= len(row))}
    return any(fold(cell) in wanted for cell in row)


def find_header(rows: list[Row], hints: Hints) -> int | None:
    """The header's position among the first rows, below any title, or None if there is none."""
    filled = [row for row in rows if any(row)]
    if not filled:
        return None
    width = usual_width(rows)
    # A title fills at most half as many cells as a row of the table.
    least = median_high(sum(map(bool, row)) for row in filled if len(row) == width) / 2
    wide = [
        position
        for position, row in enumerate(rows[:_TITLE_ROWS])
        if len(row) == width and (sum(map(bool, row)) > least or _is_numbering(row))
    ]
    if len(wide) > 1 and _titles_groups(rows[wide[0]], rows[wide[1]], hints):
        return wide[1]
    for position in wide:
        row, first = rows[position], position == wide[0]
        words = not any(NUMERAL.fullmatch(cell) for cell in row)
        if (first or words) and hints.is_header(row):
            return position
        if first and _is_numbering(row):
            return position
        if first and words and not _recurs(row, filled) and not hints.is_data(row):
            return position
    return None


def usual_width(rows: list[Row]) -> int:
    return mode([len(row) for row in reversed(rows) if any(row)])


def text_table(name: str, columns: list[pa.Array], header: Row | None, decimal: str) -> Table:
    """Trim the cells and make blanks null. Drop empty rows, nameless empty columns, and the
    header where it comes again, as in files that were joined end to end.
    """
    titles = header or [""] * len(columns)
    columns = list(map(_trimmed, columns))
    kept = [p for p, column in enumerate(columns) if titles[p] or column.null_count < len(column)]
    if header is None:
        names = [f"column{position - kept[0] + 1}" for position in kept]
    else:
        names = [header[position] or f"Unnamed: {position - kept[0]}" for position in kept]
    table = pa.Table.from_arrays([columns[position] for position in kept], names)
    table = _without_rows(table, [None] * len(names))
    if header is not None:
        table = _without_rows(table, [header[position] or None for position in kept])
    return Table(name, table, header is not None, decimal)


def _trimmed(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim_whitespace(column)
    blank = pc.is_in(column, pa.array(["", r"\N"]))  # as databases export a null
    return pc.if_else(blank, None, column) if pc.any(blank).as_py() else column


def _without_rows(table: pa.Table, row: list[str | None]) -> pa.Table:
    matches = None
    for column, cell in zip(table.columns, row, strict=True):
        same = column.is_null() if cell is None else pc.equal(column, cell).fill_null(False)
        matches = same if matches is None else pc.and_(matches, same)
        if not pc.any(matches).as_py():
            return table
    return table if matches is None else table.filter(pc.invert(matches))


def _titles_groups(row: Row, below: Row, hints: Hints) -> bool:
    """Whether a row of merged cells, which leave gaps, stands over the real header."""
    words = not any(NUMERAL.fullmatch(cell) for cell in below)
    return not all(row) and words and hints.is_header(below) and not hints.is_header(row)


def _recurs(row: Row, rows: list[Row]) -> bool:
    """Whether a cell comes again below itself, as a value would and a name would not."""
    below = [other for other in rows[rows.index(row) :] if other != row]
    return any(a == b != "" for other in below for a, b in zip(row, other, strict=False))


def _is_numbering(row: Row) -> bool:
    """The header that pandas gives to columns with no names. A short one could be an edge."""
    indexed = row[0] == "" and len(row) > 2
    numbers = row[1:] if indexed else row
    return (indexed or len(row) > 3) and numbers == [str(n) for n in range(len(numbers))]
