"""What `gcnpipe predict` last scored, kept so that `gcnpipe explain` can speak of it."""

from filelock import FileLock

from gcnpipe.core import layout
from gcnpipe.core.files import atomic_files, digest, read_json, whole, write_json
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.examples import Examples
from gcnpipe.data.update import Update
from gcnpipe.prediction.news import News
from gcnpipe.prediction.predictor import Predictor


def keep(news: News, scored: Array) -> None:
    layout.LAST_UPDATE.mkdir(parents=True, exist_ok=True)
    with FileLock(layout.LAST_UPDATE / "lock"), atomic_files(layout.LAST_UPDATE) as scratch:
        news.update.save(scratch)
        news.labels.save(scratch, "labels")
        save_arrays(scratch / "scored.npz", nodes=scored)
        write_json(scratch / "run.json", _run(news.predictor))


def recall(predictor: Predictor) -> News | None:
    """With the nodes that were scored as its `given`. None if it was for another run's model."""
    with whole(layout.LAST_UPDATE) as folder:
        if (update := Update.load(folder)) is None or read_json(folder / "run.json") != _run(
            predictor
        ):
            return None
        scored = load_arrays(folder / "scored.npz")["nodes"]
        return News(predictor, update, scored, Examples.load(folder, "labels"))


def _run(predictor: Predictor) -> list[object]:
    """An update holds node numbers and encoded rows, which mean nothing to another run."""
    marks = layout.MODEL, layout.PREPARED / "ids.parquet", layout.PREPARED / "encoders.json"
    return [*(digest(path, "md5") for path in marks), len(predictor.latest.edges.pairs)]
