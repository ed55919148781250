"""Whether what the workspace holds still follows from its params, code and data."""

import json
from pathlib import Path

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.core.params import read_params
from gcnpipe.project.tools import dvc
from gcnpipe.sources.own import checksums, locate

_MODEL_PARTS = layout.PREPARED, layout.NORMALIZED, layout.SPLIT, layout.MODEL, layout.SCORES


def require_current_metrics() -> None:
    if changes := _changes_up_to("evaluate") + _edited_inputs():
        raise UserError(f"The metrics are stale: {some(changes, 5)} changed. Run `dvc repro`.")


def require_one_run() -> None:
    """The last trained model will do, but not with the graph of a run that went only halfway."""
    read_params()
    for name in _changes_up_to("calibrate"):
        if any(Path(name).is_relative_to(part) for part in _MODEL_PARTS):
            raise UserError(
                f"the last run stopped halfway: {name} is out of step. Run `dvc repro`."
            )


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


def _edited_inputs() -> list[str]:
    """DVC cannot see into the user's own files until the `watch` stages run."""
    files = read_params().get("data", {}).get("files") or {}
    records = {name: layout.RAW / f"{role}.sha256" for role, name in files.items()}
    return [
        name
        for name, record in records.items()
        if record.exists() and record.read_text("utf-8") != checksums(locate(name))
    ]
