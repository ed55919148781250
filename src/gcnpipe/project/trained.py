"""Use a project's trained model. That takes no git, and does not wait for DVC."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import unchanged
from gcnpipe.prediction.stored import Stored
from gcnpipe.project.digests import Digests, tracked_files
from gcnpipe.project.edits import old_data_notes
from gcnpipe.project.lock import Lock
from gcnpipe.tasks.task import Task

# The stages that make a model, and what each adds to it.
OUTPUTS = {
    "prepare": [layout.PREPARED],
    "normalize": [layout.NORMALIZED],
    "split": [layout.SPLIT],
    "context": [layout.CONTEXT],
    "train": [layout.MODEL, layout.BLEND, layout.SCORES],
    "advance": [layout.LATER_SCORES],
    "calibrate": [layout.CALIBRATION],
}
OPTIONAL = layout.CONTEXT, layout.BLEND, layout.LATER_SCORES  # not in a project of format 1
PARTS = [path for paths in OUTPUTS.values() for path in paths]


def predicts_links() -> bool:
    """Is the model of the project in this folder one for links?"""
    return (layout.PREPARED / "task.json").exists() and bool(Task.load(layout.PREPARED).links)


def load_stored[T: Stored[Any]](kind: type[T]) -> T:
    """The model of the project in this folder. It says so if the data has changed since."""
    with one_run(Path()):
        predictor = kind.load(layout.DATA)
    for line in old_data_notes(Path()):
        print(f"Note: {line}", file=sys.stderr)
    return predictor


@contextmanager
def one_run(root: Path) -> Iterator[Lock]:
    """Load a model in this block, and its graph, weights and calibration belong together.

    The last trained model will do, whatever has been edited since. A run that went only halfway
    will not: after `dvc repro prepare`, node 7 may be another node than the model's node 7.
    """
    with undisturbed(root / layout.DATA):
        lock = Lock.read(root)
        if lock.stages:  # without dvc.lock there is nothing to check against
            _require_as_recorded(root, lock)
        yield lock


def undisturbed(folder: Path) -> AbstractContextManager[None]:
    """Refuse a block's work if a run or a save replaces the model in `folder` meanwhile."""
    return unchanged(
        lambda: [file for part in PARTS for file in tracked_files(folder / part.name)],
        "The model is being replaced. Try again when that is done.",
    )


def project_of(folder: Path) -> Path | None:
    """The project that has run in `folder`, or whose data/ folder it is."""
    data = [path for path in (folder.absolute(), folder.resolve()) if path.name == layout.DATA.name]
    roots = [folder, *(path.parent for path in data)]
    return next((root for root in roots if (root / layout.LOCK).is_file()), None)


def trained_params(lock: Lock) -> dict[str, dict[str, Any]]:
    """The sections that made the model, whatever params.yaml says by now."""
    return {name: keys for stage in OUTPUTS for name, keys in lock.params(stage).items()}


def _require_as_recorded(root: Path, lock: Lock) -> None:
    """Each stage must have read and written the very files that are there now."""
    digests = Digests(root)
    for stage, outputs in OUTPUTS.items():
        recorded = dict.fromkeys(path.as_posix() for path in outputs if path not in OPTIONAL)
        recorded |= lock.hashes(stage, "deps") | lock.hashes(stage, "outs")
        for name, md5 in recorded.items():
            if not any(map(Path(name).is_relative_to, PARTS)):
                continue
            if not (root / name).exists():
                raise UserError(f"{root / name} not found. Run `dvc pull` or `dvc repro`.")
            if digests.as_in_lock(root / name) != md5:
                raise UserError(
                    f"the last run stopped halfway, or dvc.lock is another run's: {root / name} "
                    f"is out of step with the {stage} stage. Run `dvc repro`."
                )
