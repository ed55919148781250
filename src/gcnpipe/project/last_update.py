"""What `gcnpipe predict` last scored, kept so that `gcnpipe explain` can speak of it."""

from contextlib import suppress
from typing import Any

from filelock import FileLock

from gcnpipe.core import layout
from gcnpipe.core.files import atomic_files, committed, digest, read_json, write_json
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.examples import Examples
from gcnpipe.data.update import Update
from gcnpipe.prediction.stored import Stored


def keep(predictor: Stored[Any], update: Update, labels: Examples, scored: Array) -> None:
    with suppress(OSError):  # a service may run from a folder that it cannot write to
        _write(predictor, update, labels, scored)


def _write(predictor: Stored[Any], update: Update, labels: Examples, scored: Array) -> None:
    layout.LAST_UPDATE.mkdir(parents=True, exist_ok=True)
    with FileLock(layout.LAST_UPDATE / "lock"), atomic_files(layout.LAST_UPDATE) as scratch:
        update.save(scratch)
        labels.save(scratch, "labels")
        save_arrays(scratch / "scored.npz", nodes=scored)
        write_json(scratch / "run.json", _run(predictor))


def recall(predictor: Stored[Any]) -> tuple[Update, Array, Examples] | None:
    """The update, the nodes scored and the new labels. None if they were for another model."""
    with committed(layout.LAST_UPDATE) as folder:
        if (update := Update.load(folder)) is None or read_json(folder / "run.json") != _run(
            predictor
        ):
            return None
        scored = load_arrays(folder / "scored.npz")["nodes"]
        return update, scored, Examples.load(folder, "labels")


def _run(predictor: Stored[Any]) -> list[object]:
    """An update holds node numbers and encoded rows, which mean nothing to another run."""
    marks = layout.MODEL, layout.PREPARED / "ids.parquet", layout.PREPARED / "encoders.json"
    return [*(digest(path, "md5") for path in marks), len(predictor.edges.pairs)]
