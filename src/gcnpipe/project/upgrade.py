"""Fit a project's files to the installed gcnpipe, and keep what the user has added to them."""

import hashlib
import os
from pathlib import Path
from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import write_text
from gcnpipe.core.params import read_params, update_params
from gcnpipe.project.template import (
    PIPELINE,
    PLOT_TEMPLATE,
    TEMPLATE,
    dump_yaml,
    load_yaml,
    project_files,
    stage_outputs,
)


def renewed_pipeline(path: Path) -> str:
    """Today's dvc.yaml, with the stages, plots, vars and so on that the user added to `path`."""
    stages = read_params(path).get("stages") or {}
    if not _is_ours("software", stages.get("software", {})):
        raise UserError(f"{path} was not written by gcnpipe init, so it stays.")
    text = path.read_text("utf-8")
    old, new = load_yaml(text), load_yaml(project_files()[PIPELINE])

    _spare_other_files(path.parent, old["stages"], new["stages"])
    for name, stage in old["stages"].items():
        if _is_ours(name, stage):
            continue
        if name in new["stages"]:
            raise UserError(
                f"{path} has a stage of your own named {name!r}, and gcnpipe needs that name. "
                "Rename yours, then upgrade again."
            )
        new["stages"][name] = stage
    ours = [*map(_title, new["plots"]), "Accuracy"]  # which curves.csv has only for classes
    new["plots"].extend(plot for plot in old.get("plots") or [] if _title(plot) not in ours)
    new.update({key: value for key, value in old.items() if key not in new})
    renewed = dump_yaml(new)
    return text if load_yaml(renewed) == old else renewed


def _spare_other_files(folder: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
    """DVC deletes a stage's outputs, so no new one may be where the user has a file."""
    ours = stage_outputs(stage for name, stage in old.items() if _is_ours(name, stage))
    for name in stage_outputs(new.values()):
        if os.path.lexists(folder / name) and not any(map(Path(name).is_relative_to, ours)):
            raise UserError(
                f"{folder / name} exists, and the new pipeline would overwrite it. "
                "Move it, then upgrade again."
            )


def renew_plot_template(folder: Path) -> None:
    replace(folder / PLOT_TEMPLATE, project_files()[PLOT_TEMPLATE])


def add_new_options(path: Path) -> None:
    settings = read_params(path)
    missing = {
        section: {key: keys[key] for key in keys if key not in (settings.get(section) or {})}
        for section, keys in read_params(TEMPLATE / layout.PARAMS).items()
    }
    update_params(missing, path)


def replace(path: Path, text: str) -> Path | None:
    """Write `text`. If the file held something else, return the path of a copy of that."""
    backup = None
    if path.exists() and (old := path.read_text("utf-8")) != text:
        digest = hashlib.sha256(old.encode()).hexdigest()
        backup = path.with_name(f"{path.name}.{digest[:8]}.old")
        write_text(backup, old)
    if backup or not path.exists():
        write_text(path, text)
    return backup


def _is_ours(name: str, stage: Any) -> bool:
    words = str(stage.get("do", stage).get("cmd", "")).split()
    return f"gcnpipe.project.{name}" in words or {"gcnpipe.project.stage", name} <= set(words)


def _title(plot: Any) -> str:
    """A plot is a file's name, or a title with its options."""
    return plot if isinstance(plot, str) else next(iter(plot))
