"""What dvc.lock records of a project's last run. Reading it needs neither git nor DVC."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from gcnpipe.core import layout
from gcnpipe.core.params import read_params


@dataclass(frozen=True)
class Lock:
    stages: dict[str, Any]

    @classmethod
    def read(cls, root: Path) -> Self:
        """With no stages, if `root` has no dvc.lock."""
        path = root / layout.LOCK
        return cls(_stages(path, path.read_bytes()) if path.is_file() else {})

    def hashes(self, stage: str, kind: str) -> dict[str, str]:
        """The MD5 that each of a stage's "deps" or "outs" had when it last ran."""
        entries = self.stages.get(stage, {}).get(kind, [])
        # A stage of the user's own may name remote files, with another kind of hash.
        return {entry["path"]: entry["md5"] for entry in entries if "md5" in entry}

    def params(self, stage: str) -> dict[str, Any]:
        """The sections of params.yaml that a stage last ran with."""
        return self.stages.get(stage, {}).get("params", {}).get(str(layout.PARAMS), {})


@lru_cache(maxsize=1)
def _stages(path: Path, content: bytes) -> dict[str, Any]:
    """A command asks several times, and parsing takes a tenth of a second."""
    return read_params(path).get("stages") or {}
