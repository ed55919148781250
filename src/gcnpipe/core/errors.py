"""Errors that a user can fix, and how a command reports them."""

import difflib
import io
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class UserError(ValueError):
    """Bad input. The message names the file, row or key, and the remedy."""


def warn(lines: Iterable[str]) -> None:
    """Tell the caller of the Python API what a command would print about left-out data."""
    for line in lines:
        warnings.warn(line, stacklevel=3)


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest choice, or else lists them."""
    known = list(choices)
    if close := difflib.get_close_matches(word, known, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {some(known, 20)}."


def some(items: list[str], most: int = 10, between: str = ", ") -> str:
    """The first few, and a count of the rest."""
    return between.join(items[:most]) + (f" and {len(items) - most:,} more" if items[most:] else "")


@contextmanager
def exit_on_error() -> Iterator[None]:
    """End the process with one message and no traceback when the fault is not a bug."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a label's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        yield
    except (UserError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
