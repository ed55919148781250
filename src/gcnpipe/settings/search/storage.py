"""Where a search keeps its trials: a journal file, or a database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from filelock import FileLock
from optuna.exceptions import StorageInternalError
from optuna.storages import BaseStorage, JournalStorage, RDBStorage
from optuna.storages.journal import JournalFileBackend
from sqlalchemy.exc import SQLAlchemyError

from gcnpipe.core.errors import UserError

_OPENING = b'{"op_code":'  # of every line in a journal


def open_storage(location: str) -> BaseStorage:
    if "://" in location:
        try:
            return RDBStorage(location)
        except (SQLAlchemyError, ImportError, ValueError, TypeError) as error:
            reason = _without_secrets(error, location)
            raise UserError(f"the database of --storage cannot be opened: {reason}") from None
    if re.search(r":(?!\\).*@", location):  # a mistyped URL must not become a folder's name
        raise UserError("--storage seems to be a URL. Write it as dialect://user@host/database.")
    return _open_journal(Path(location))


@contextmanager
def database_errors(location: str | None) -> Iterator[None]:
    """Report a database that fails in the middle of a search."""
    try:
        yield
    except (SQLAlchemyError, StorageInternalError) as error:
        reason = _without_secrets(error.__cause__ or error, location or "")
        raise UserError(f"the database of --storage failed: {reason}. Run tune again.") from None


def _without_secrets(error: BaseException, url: str) -> str:
    """The error's first line, less every word that it took from a URL with a password or a query.

    An unescaped `@` or `/` makes part of a password pass for the host, port or database.
    """
    reason, address = str(error).partition("\n")[0], url.partition("://")[2]
    if not re.search("[:@?]", address):
        return reason
    secrets = _words(address) | _words(unquote(address))
    return " ".join("***" if _words(part) & secrets else part for part in reason.split())


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _open_journal(path: Path) -> JournalStorage:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        with path.open("rb") as file:
            if not _OPENING.startswith(file.read(len(_OPENING))):
                raise UserError(f"{path} is not an Optuna journal. Name a new file.")
    try:
        return JournalStorage(_Journal(path))
    except ValueError:
        raise UserError(f"{path} is damaged. Delete it to start the search afresh.") from None


class _Journal(JournalFileBackend):
    """A journal that a worker can be killed in the middle of writing.

    Optuna's own lock is a file that outlives its holder. The system releases this one.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        lock: Any = FileLock(f"{self.path}.flock")  # reentrant, so Optuna can take it too
        self.lock = lock
        super().__init__(str(self.path), lock)

    def read_logs(self, log_number_from: int) -> Any:
        with self.lock:
            self._drop_unfinished_line()
            return list(super().read_logs(log_number_from))

    def append_logs(self, logs: list[dict[str, Any]]) -> None:
        with self.lock:
            self._drop_unfinished_line()
            super().append_logs(logs)

    def _drop_unfinished_line(self) -> None:
        with self.path.open("r+b") as file:
            file.seek(max(0, self.path.stat().st_size - 1))
            if file.read(1) != b"\n":
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
