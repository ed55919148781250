"""The user's own files. DVC neither holds nor restores them: the pipeline only ever reads them."""

import glob
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import digest, unchanged


def locate(name: str) -> Path:
    """An experiment runs in a copy without untracked files, and DVC_ROOT names the original."""
    root, path = Path(os.environ.get("DVC_ROOT", "")), Path(name).expanduser()
    # A project that a stage of the DVC project around it runs inherits that one's DVC_ROOT.
    nested = root in Path.cwd().parents and not Path.cwd().is_relative_to(root / ".dvc")
    return path if nested and members(path) else root / path


def members(path: Path) -> list[Path]:
    """Every file that reading `path` may open."""
    if path.is_dir():
        found = list(path.rglob("*"))
    elif path.name.startswith("ind.") or not path.exists():  # a Planetoid file or prefix
        name = path.name.removeprefix("ind.").partition(".")[0]
        found = [path, *path.parent.glob(f"ind.{glob.escape(name)}.*")]
    elif path.suffix in (".content", ".cites"):
        found = [*path.parent.glob("*.content"), *path.parent.glob("*.cites")]
    else:
        found = [path]
    return sorted(set(filter(Path.is_file, found)))


def checksums(path: Path, hasher: Callable[[Path, str], str] = digest) -> str:
    """A line for each member, as sha256sum prints it."""
    folder = path if path.is_dir() else path.parent
    lines = [
        f"{hasher(member, 'sha256')}  {member.relative_to(folder).as_posix()}\n"
        for member in members(path)
    ]
    if not lines:
        raise UserError(f"{path} not found, or empty. Check data.files in params.yaml.")
    return "".join(lines)


def record(role: str) -> Path:
    """Where the `watch` stage keeps the checksums of data.files[role]."""
    return layout.RAW / f"{role}.sha256"


@contextmanager
def as_watched(paths: Mapping[str, Path]) -> Iterator[None]:
    """What this block reads of `paths` is what `watch` checksummed, or else it fails.

    DVC caches a stage's outputs under those checksums, and would restore them for those bytes.
    """
    watched = {role: path for role, path in paths.items() if record(role).exists()}
    remedy = "Run `dvc repro` again once it is complete."
    with unchanged(lambda: [file for path in watched.values() for file in members(path)], remedy):
        for role, path in watched.items():
            if checksums(path) != record(role).read_text("utf-8"):
                raise UserError(f"{path} changed after its checksum was taken. {remedy}")
        yield
