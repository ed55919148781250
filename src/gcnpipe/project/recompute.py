"""Run the pipeline again in a scratch copy, so that no cache answers and no file changes."""

import hashlib
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.files import read_json
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.gate import Run
from gcnpipe.project.template import CODE, PIPELINE, SOFTWARE
from gcnpipe.project.tools import dvc

JUDGED = (layout.TEST_METRICS, layout.TRAIN_METRICS, layout.DATA_SUMMARY, layout.RECORDS)
DVC_CONFIG = "[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n"


def recompute(root: Path) -> Run:
    """Every stage up to `evaluate`, from the project's sources alone."""
    root = root.resolve()
    with TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for name in [PIPELINE, str(layout.PARAMS), ".dvcignore", *CODE]:
            if (root / name).is_dir():
                shutil.copytree(root / name, copy / name)
            elif (root / name).exists():
                shutil.copy(root / name, copy / name)
        (copy / ".dvc").mkdir()
        (copy / ".dvc/config").write_text(DVC_CONFIG)
        dvc(
            copy,
            "repro",
            "evaluate",
            DVC_ROOT=str(root),  # where the stages find the user's own files
            DVC_SITE_CACHE_DIR=str(copy / ".dvc/site"),
            # What was downloaded before is verified again, and not fetched again.
            GCNPIPE_MIRROR=os.environ.get("GCNPIPE_MIRROR") or str(root / layout.DOWNLOAD),
        )
        return read_run(copy)


def read_run(root: Path) -> Run:
    """The run that `root` records in its metrics files and its dvc.lock."""
    lock = root / "dvc.lock"
    stages: dict[str, Any] = read_params(lock).get("stages", {}) if lock.is_file() else {}
    # A stage of the user's own may have no outputs, or remote ones with another kind of hash.
    outs = [out for stage in stages.values() for out in stage.get("outs", [])]
    outputs = {out["path"]: out.get("md5") for out in outs}

    # Only these outputs are the same on every machine, and they stand for inputs.
    inputs = {
        path: md5
        for path, md5 in outputs.items()
        if path == SOFTWARE or Path(path).is_relative_to(layout.RAW)
    }
    for name, stage in stages.items():
        for section, values in stage.get("params", {}).get(str(layout.PARAMS), {}).items():
            inputs[f"the {section} params of stage {name}"] = values
        for dep in stage.get("deps", []):
            if Path(dep["path"]).parts[0] in CODE:
                inputs[f"{dep['path']} of stage {name}"] = dep["md5"]

    files = {path.as_posix(): root / path for path in JUDGED if (root / path).is_file()}
    return Run(
        metrics={name: read_json(path) for name, path in files.items()},
        inputs=inputs,
        edited=any(outputs.get(name) != _md5(path) for name, path in files.items()),
        scores=outputs.get(layout.SCORES.as_posix()),
    )


def _md5(path: Path) -> str:
    return hashlib.md5(path.read_bytes(), usedforsecurity=False).hexdigest()
