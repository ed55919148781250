"""Run the pipeline again in a scratch copy, so that no cache answers and no file changes."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from gcnpipe.core import layout
from gcnpipe.core.files import digest, read_json
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.gate import PipelineRun
from gcnpipe.project.lock import Lock
from gcnpipe.project.template import CODE, PIPELINE, SOFTWARE
from gcnpipe.project.tools import dvc

JUDGED = (layout.TEST_METRICS, layout.TRAIN_METRICS, layout.DATA_SUMMARY, layout.RECORDS)
DVC_CONFIG = "[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n"


def recompute(root: Path) -> PipelineRun:
    """Every stage up to `evaluate`, from the project's sources alone."""
    root = root.resolve()
    with TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for name in [PIPELINE, str(layout.PARAMS), ".dvcignore", *CODE, *_vars_files(root)]:
            if (root / name).is_dir():
                shutil.copytree(root / name, copy / name)
            elif (root / name).exists():
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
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


def read_run(root: Path) -> PipelineRun:
    """The run that `root` records in its metrics files and its dvc.lock."""
    lock = Lock.read(root)
    outputs = {path: md5 for name in lock.stages for path, md5 in lock.hashes(name, "outs").items()}

    # Only these outputs are the same on every machine, and they stand for inputs.
    inputs: dict[str, object] = {
        path: md5
        for path, md5 in outputs.items()
        if path == SOFTWARE or Path(path).is_relative_to(layout.RAW)
    }
    for name in lock.stages:
        for section, values in lock.params(name).items():
            inputs[f"the {section} params of stage {name}"] = values
        for path, md5 in lock.hashes(name, "deps").items():
            if Path(path).parts[0] in CODE:
                inputs[f"{path} of stage {name}"] = md5

    files = {path.as_posix(): root / path for path in JUDGED if (root / path).is_file()}
    return PipelineRun(
        metrics={name: read_json(path) for name, path in files.items()},
        inputs=inputs,
        edited=any(outputs.get(name) != digest(path, "md5") for name, path in files.items()),
        scores=outputs.get(layout.SCORES.as_posix()),
    )


def _vars_files(root: Path) -> list[str]:
    """The project's files under `vars:`, without which DVC cannot read dvc.yaml."""
    entries = read_params(root / PIPELINE).get("vars") or []
    names = [entry.partition(":")[0] for entry in entries if isinstance(entry, str)]
    return [name for name in names if not Path(name).anchor and ".." not in Path(name).parts]
