"""Whether what the workspace holds still follows from its params, code and data."""

import json
import sys
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.core.params import read_params
from gcnpipe.inputs.sources.own import checksums, locate, members, record
from gcnpipe.project.digests import Digests
from gcnpipe.project.lock import Lock
from gcnpipe.project.tools import dvc


def require_current_metrics() -> None:
    # The user's files may lie in data/raw, where DVC would take their absence for an edit.
    changes = [name for name in _changes_up_to("evaluate") if Path(name) != layout.RAW]
    if changes := changes + edited_inputs():
        raise UserError(f"The metrics are stale: {some(changes, 5)} changed. Run `dvc repro`.")


def note_edited_inputs() -> None:
    if names := edited_inputs():
        print(
            f"Note: {some(names)} changed since the model was trained. This answer rests on the "
            "old data. Run `dvc repro` to use the new.",
            file=sys.stderr,
        )


def edited_inputs() -> list[str]:
    """The user's files that differ from those that `prepare` read. An absent one is no edit."""
    files = (read_params().get("data") or {}).get("files") or {}
    present = {role: name for role, name in files.items() if members(locate(name))}
    watched = {role: name for role, name in present.items() if record(role).exists()}
    digests = Digests(Path())
    edited = [
        name
        for role, name in watched.items()
        if record(role).read_text("utf-8") != checksums(locate(name), digests.of_file)
    ]
    if edited or not watched or watched != files:
        return edited
    # `watch` may have run since `prepare` did.
    read = Lock.read(Path()).hashes("prepare", "deps").get(layout.RAW.as_posix())
    return [] if read in (None, digests.as_in_lock(layout.RAW)) else ["the data"]


def _changes_up_to(target: str) -> list[str]:
    """What DVC sees as edited. Data that a fresh clone lacks does not count."""
    status = json.loads(dvc(Path(), "status", "--json", "--with-deps", target))
    changes = set()
    for stage, findings in status.items():
        for finding in findings:
            if isinstance(finding, str):
                changes |= set() if finding == "always changed" else {f"the {stage} stage"}
                continue
            for name, state in (pair for kind in finding.values() for pair in kind.items()):
                if isinstance(state, dict):
                    changes |= {f"{name}:{section}" for section in state}
                elif state not in ("deleted", "not in cache"):
                    changes.add(name)
    return sorted(changes, key=lambda name: ("/" in name, name))  # params before files
