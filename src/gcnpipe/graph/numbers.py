"""Numbers that were saved as text, with decimal points or decimal commas."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.arrays import Array
from gcnpipe.core.errors import UserError
from gcnpipe.graph.arrow import Column, as_text

_MISSING = ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "."]
_SPACES = r" \x{a0}\x{202f}'’"  # what else people group thousands with
_MONEY = r"([$€£¥][ \x{a0}]?)?"
_SPELLINGS = {  # by decimal mark. A leading zero, as in 007, makes a code and not a number.
    mark: rf"^[+−-]?{_MONEY}-?((0|[1-9]\d*|[1-9]\d?\d?([{group}{_SPACES}]\d\d\d)+)([{mark}]\d*)?"
    rf"|[{mark}]\d+)([eE][+-]?\d+)?[ \x{{a0}}]?{_MONEY}$"
    for mark, group in [".,", ",."]
}
_PLAIN = r"^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$"
_SAMPLE = 200  # cells that are enough to rule out most columns of words


def parse_numbers(columns: Mapping[str, Column], likely: str, where: str) -> dict[str, Column]:
    """Those of the text columns that hold only numbers, as int64 or float64.

    A column such as 1,234 reads both ways. The other columns decide, or else the `likely` mark.
    """
    cells = {name: _without_missing(column) for name, column in columns.items()}
    marks = {name: _possible_marks(column) for name, column in cells.items()}
    proven = {possible for possible in marks.values() if len(possible) == 1}
    numbers = {}
    for name, possible in marks.items():
        if len(possible) == 2:
            doubted = _first_with(cells[name], "," if likely == "." else r"\.")
            if doubted and len(proven) != 1:
                raise UserError(
                    f"{where}: {doubted!r} in column {name!r} may have a decimal mark or a "
                    "thousands separator. Save it without separators, or with more decimals."
                )
            possible = min(proven) if len(proven) == 1 else likely
        if possible:
            numbers[name] = _convert(cells[name], possible)
    return numbers


def to_floats(column: Column, likely: str, where: str) -> Array:
    """A column that has to be numeric, with NaN for blanks."""
    if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
        if pa.types.is_nested(column.type):
            raise UserError(f"{where} holds lists or records. It must hold numbers.")
        texts = _without_missing(as_text(column))
        column = parse_numbers({"": texts}, likely, where).get("", texts)
        if column is texts and texts.null_count < len(texts):
            odd = texts.filter(pc.invert(pc.match_substring_regex(texts, _SPELLINGS[likely])))
            raise UserError(f"{where} holds {odd[0].as_py()!r}. It must hold numbers.")
    return column.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _without_missing(column: Column) -> Column:
    missing = pc.is_in(pc.ascii_lower(column), pa.array(_MISSING))
    return pc.if_else(missing, None, column) if pc.any(missing).as_py() else column


def _possible_marks(column: Column) -> str:
    """The decimal marks under which every cell is a number: '', '.', ',' or '.,'."""
    return "".join(
        mark
        for mark, spelling in _SPELLINGS.items()
        if _all_match(column[:_SAMPLE], spelling) is not False and _all_match(column, spelling)
    )


def _all_match(column: Column, pattern: str) -> bool | None:
    """None when every cell is blank."""
    return pc.all(pc.match_substring_regex(column, pattern)).as_py()


def _first_with(column: Column, pattern: str) -> str | None:
    having = column.filter(pc.match_substring_regex(column, pattern))
    return having[0].as_py() if len(having) else None


def _convert(column: Column, mark: str) -> Column:
    if _all_match(column, r"^-?\d{1,18}$"):
        return column.cast(pa.int64())
    if mark == "," or not _all_match(column, _PLAIN):
        column = pc.replace_substring(column, "−", "-")
        column = pc.replace_substring_regex(column, rf"[^\deE{mark}-]", "")
        column = pc.replace_substring(column, ",", ".")
    return column.cast(pa.int64() if _all_match(column, r"^-?\d{1,18}$") else pa.float64())
