"""Write files whole or not at all, and with the same bytes every time."""

import hashlib
import json
import secrets
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gcnpipe.core.errors import UserError

SCRATCH = ".partial."  # git and DVC ignore names that start so
ABANDONED_SECONDS = 24 * 3600
PENDING = ".gcnpipe-pending"  # those files of a committed set that have yet to be moved into place


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block finishes."""
    with _scratch(path.parent, path.suffix) as partial:  # writers choose formats by the suffix
        yield partial
        partial.replace(path)


@contextmanager
def atomic_files(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder whose files replace their namesakes in `folder`, all or none.

    One rename commits the set. After it come only moves, which need no space. If the process
    is killed among them, `whole` still reads the set, and the next writer finishes them.
    """
    finish_moves(folder)
    with _scratch(folder) as partial:
        partial.mkdir()
        yield partial
        for path in filter(Path.is_dir, partial.rglob("*")):
            (folder / path.relative_to(partial)).mkdir(parents=True, exist_ok=True)
        partial.rename(folder / PENDING)
    finish_moves(folder)


@contextmanager
def committed(folder: Path) -> Iterator[Path]:
    """Yield a folder with the last set that `atomic_files` committed: as a rule, `folder`."""
    if not (folder / PENDING).exists():
        yield folder
        return
    with TemporaryDirectory(ignore_cleanup_errors=True) as copy:  # a reader changes nothing
        for source in folder, folder / PENDING:
            for path in filter(Path.is_file, source.rglob("*")):
                (copy / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, copy / path.relative_to(source))
        yield Path(copy)


def finish_moves(folder: Path) -> None:
    if (pending := folder / PENDING).is_dir():
        for path in sorted(filter(Path.is_file, pending.rglob("*"))):
            path.replace(folder / path.relative_to(pending))
        shutil.rmtree(pending)


@contextmanager
def unchanged(files: Callable[[], Iterable[Path]], remedy: str) -> Iterator[None]:
    """Refuse the block's work if any of `files()` is written meanwhile, even with its old bytes."""
    before = {(path, stamp(path)) for path in files()}
    try:
        yield
    finally:  # half a file may also have caused an error, which would mislead
        if changes := before ^ {(path, stamp(path)) for path in files()}:
            raise UserError(f"{min(changes)[0]} changed while it was being read. {remedy}")


def stamp(path: Path) -> tuple[int, ...]:
    """What any write changes. A program can set the time of modification back, but not ctime."""
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        hasher = hashlib.new(algorithm, usedforsecurity=False)
        return hashlib.file_digest(file, lambda: hasher).hexdigest()


def require(path: Path) -> Path:
    """`path`, which an earlier stage should have written."""
    if not path.exists():
        raise UserError(f"{path} not found. In a project, run `dvc repro` to make it.")
    return path


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(require(path).read_bytes())
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is damaged ({error}). Run `dvc repro --force`.") from None


@contextmanager
def _scratch(folder: Path, suffix: str = "") -> Iterator[Path]:
    """A path in `folder` that no other writer has. Clears away what killed ones left long ago."""
    folder.mkdir(parents=True, exist_ok=True)
    for other in folder.glob(f"{SCRATCH}{'[0-9a-f]' * 16}*"):
        with suppress(OSError):
            if time.time() - other.stat().st_mtime > ABANDONED_SECONDS:
                _remove(other)
    path = folder / f"{SCRATCH}{secrets.token_hex(8)}{suffix}"
    try:
        yield path
    finally:
        _remove(path)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
