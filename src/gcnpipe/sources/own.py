"""The user's own files. DVC neither holds nor restores them: the pipeline only ever reads them."""

import glob
import hashlib
import os
from pathlib import Path

from gcnpipe.core.errors import UserError


def locate(name: str) -> Path:
    """An experiment runs in a copy without untracked files, and DVC_ROOT names the original."""
    return Path(os.environ.get("DVC_ROOT", "")) / Path(name).expanduser()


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


def checksums(path: Path) -> str:
    """A line for each member, as sha256sum prints it."""
    lines = []
    for member in members(path):
        with member.open("rb") as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {member.name}\n")
    if not lines:
        raise UserError(f"{path} not found, or empty. Check data.files in params.yaml.")
    return "".join(lines)
