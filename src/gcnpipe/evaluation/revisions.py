"""A project's params and results, from the workspace or from git. Neither needs DVC's cache."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import msgspec

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import require
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.record import RECORDS, Record


@dataclass(frozen=True)
class Revision:
    name: str
    params: dict[str, Any]  # by dotted key, such as model.kind
    records: dict[str, Record]  # by part of the split

    @classmethod
    def workspace(cls) -> Self:
        revision = cls._read("workspace", Path())
        if changes := _changes_since_evaluate():
            listed = ", ".join(changes[:5]) + (", ..." if len(changes) > 5 else "")
            raise UserError(f"The metrics are stale: {listed} changed. Run `dvc repro evaluate`.")
        return revision

    @classmethod
    def from_git(cls, name: str) -> Self:
        # From here on git sees only the hash, so that `name` can never act as an option.
        found = _run("git", "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        commit = found.stdout.decode().strip()
        if found.returncode or not commit.isalnum():
            raise UserError(
                f"{name!r} is not a commit of this git repository. Check its spelling; in a fresh "
                "or shallow clone, fetch the branch and name it as in origin/main."
            )
        with TemporaryDirectory() as folder:
            for path in (layout.PARAMS, RECORDS):
                blob = _run("git", "cat-file", "blob", f"{commit}:./{path.as_posix()}")
                if blob.returncode:
                    raise UserError(
                        f"{name!r} has no {path}. On that revision, run `dvc repro evaluate` and "
                        "commit params.yaml, dvc.lock and metrics/."
                    )
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_bytes(blob.stdout)
            return cls._read(name, Path(folder))

    @classmethod
    def _read(cls, name: str, root: Path) -> Self:
        params = _flatten(read_params(root / layout.PARAMS))
        try:
            records = msgspec.json.decode(require(root / RECORDS).read_bytes(), type=list[Record])
        except msgspec.DecodeError as error:
            raise UserError(
                f"{RECORDS} in {name!r} is damaged, or from another version of gcnpipe ({error}). "
                "Run `dvc repro --force evaluate` there."
            ) from None
        return cls(name, params, {record.part: record for record in records})


def _flatten(params: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in params.items():
        name = f"{prefix}{key}"
        flat |= _flatten(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _changes_since_evaluate() -> list[str]:
    """What DVC sees as edited, up to evaluate. Data that a fresh clone lacks does not count."""
    status = _run(sys.executable, "-m", "dvc", "status", "--json", "--with-deps", "evaluate")
    if status.returncode:
        raise UserError(f"`dvc status` failed: {status.stderr.decode(errors='replace').strip()}")
    changes = set()
    for stage, findings in json.loads(status.stdout).items():
        for finding in findings:
            if isinstance(finding, str):
                changes.add(f"the {stage} stage")
                continue
            for name, state in (pair for kind in finding.values() for pair in kind.items()):
                if isinstance(state, dict):
                    changes |= {f"{name}:{section}" for section in state}
                elif state not in ("deleted", "not in cache"):
                    changes.add(name)
    return sorted(changes, key=lambda name: ("/" in name, name))  # params before files


def _run(*command: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, check=False)
