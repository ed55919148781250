"""Keep users' text from running as a formula when a file is opened in a spreadsheet."""

import re

FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # such a start gets an apostrophe before it,
NUMBER = r"^[+-]?\d+(\.\d+)?$"  # unless the cell is a plain number, such as the class -1


def escape_formula(cell: str) -> str:
    return f"'{cell}" if re.match(FORMULA, cell) and not re.match(NUMBER, cell) else cell


def unescape_formula(cell: str) -> str:
    """Undo `escape_formula`."""
    return cell[1:] if escape_formula(cell[1:]) == cell else cell
