"""Checksums of a project's files. As in git and DVC, an untouched file is not read again."""

import hashlib
import json
import time
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.files import SCRATCH, digest, read_json, stamp, write_json

DVC_IGNORES = (".DS_Store", f"{SCRATCH}*")  # the files in .dvcignore
SETTLED_SECONDS = 2  # a younger file could be written again within one tick of its clock


class Digests:
    def __init__(self, root: Path) -> None:
        self._store = root / layout.DIGESTS
        self._known: dict[str, list[str]] = {}  # {"algorithm path": [stamp, digest]}
        with suppress(OSError, ValueError):
            self._known = read_json(self._store)

    def of_file(self, path: Path, algorithm: str) -> str:
        key = f"{algorithm} {path.absolute().as_uri()}"
        now = str(stamp(path))
        then, value = self._known.get(key, ["", ""])
        if then != now:
            settled = time.time() - path.stat().st_ctime > SETTLED_SECONDS
            value = digest(path, algorithm)
            if settled:
                self._known[key] = [now, value]
                with suppress(OSError):  # a read-only project is only slower
                    write_json(self._store, self._known)
        return value

    def as_in_lock(self, path: Path) -> str:
        """DVC's hash of a file, or of a folder: that of a sorted listing of its files' hashes."""
        if not path.is_dir():
            return self.of_file(path, "md5")
        files = {file.relative_to(path).as_posix(): file for file in tracked_files(path)}
        listing = [{"md5": self.as_in_lock(files[name]), "relpath": name} for name in sorted(files)]
        return hashlib.md5(json.dumps(listing).encode(), usedforsecurity=False).hexdigest() + ".dir"


def tracked_files(path: Path) -> list[Path]:
    """The files at or under `path` that DVC counts."""
    files = filter(Path.is_file, [path, *path.rglob("*")])
    return [file for file in files if not any(fnmatch(file.name, rule) for rule in DVC_IGNORES)]
