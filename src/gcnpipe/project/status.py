"""Whether what the workspace holds still follows from its params, code and data."""

import json
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.project.edits import edited_inputs
from gcnpipe.project.tools import dvc


def require_current_metrics() -> None:
    # The user's files may lie in data/raw, where DVC would take their absence for an edit.
    changes = [name for name in _changes_up_to("evaluate") if Path(name) != layout.RAW]
    if changes := changes + edited_inputs(Path()):
        raise UserError(f"The metrics are stale: {some(changes, 5)} changed. Run `dvc repro`.")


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
