"""Judge the model on the test nodes, draw the plots, and keep what `gcnpipe compare` needs."""

import numpy as np

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json, write_text
from gcnpipe.data.examples import load_split
from gcnpipe.data.predictions import load_predictions
from gcnpipe.evaluation.record import Record, digest_files, save_records
from gcnpipe.reports import plots
from gcnpipe.reports.confusion_table import confusion_csv
from gcnpipe.reports.curves import read_curves
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.scores import in_words
from gcnpipe.tasks.splits import NO_SCORE
from gcnpipe.tasks.task import Task, load_target


def main() -> None:
    target, predictions = load_target(layout.CALIBRATION), load_predictions(layout.DATA)
    split = load_split(layout.SPLIT)
    test = split["test"]

    scores = steps.evaluate(target, predictions, test)
    write_json(layout.TEST_METRICS, scores)
    print(in_words(target, scores, Task.load(layout.PREPARED).unit.plural))
    if drawn := EmbeddingMap.load(layout.EMBEDDING_MAP):
        groups = target.groups(target.answer(predictions, drawn.nodes))
        plots.save(plots.embedding(drawn.points, groups), layout.PLOTS / "tsne.png")
    else:
        plots.save(plots.notice("Links have no map."), layout.PLOTS / "tsne.png")
    if not len(test):
        write_unscored()
        return

    data = digest_files([layout.PREPARED / "edges.npz", layout.PREPARED / "features.npz"])
    records = [Record.of(target, predictions, split, name, data) for name in ("validation", "test")]
    save_records(layout.RECORDS, records)

    if words := target.presentation.confusion:
        confusion = target.confusion(test.targets, target.answer(predictions, test.nodes))
        write_text(layout.PLOTS / "confusion.csv", confusion_csv(*confusion))
        plots.save(plots.confusion(*confusion, words), layout.PLOTS / "confusion.png")
    else:
        write_no_confusion("Links are ranked, so there is no confusion matrix.")
    best_epoch = read_json(layout.TRAIN_METRICS)["best_epoch"]
    curves = plots.curves(read_curves(layout.CURVES), best_epoch)
    plots.save(curves, layout.PLOTS / "curves.png")


def write_unscored() -> None:
    """DVC expects every output, even where there is nothing to put in it."""
    save_records(layout.RECORDS, [])
    write_no_confusion(NO_SCORE)
    plots.save(plots.notice(NO_SCORE), layout.PLOTS / "curves.png")


def write_no_confusion(reason: str) -> None:
    write_text(layout.PLOTS / "confusion.csv", confusion_csv(np.empty((0, 0)), []))
    plots.save(plots.notice(reason), layout.PLOTS / "confusion.png")


if __name__ == "__main__":
    with exit_on_error():
        main()
