"""Judge the model on the test nodes, draw the plots, and keep what `gcnpipe compare` needs."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json, write_text
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation.metrics import confusion_csv, evaluate, in_words
from gcnpipe.evaluation.record import Record, digest_files, save_records
from gcnpipe.reports import plots
from gcnpipe.tasks.classes.calibration import Calibration


def main() -> None:
    scores, calibration = Predictions.load(layout.SCORES), Calibration.load(layout.CALIBRATION)
    split = {name: Examples.load(layout.SPLIT, name) for name in PART_NAMES}
    classes = read_json(layout.PREPARED / "classes.json")

    metrics, counts = evaluate(scores, calibration, split["test"], classes)
    write_json(layout.TEST_METRICS, metrics)
    write_text(layout.PLOTS / "confusion.csv", confusion_csv(counts, classes))

    data = digest_files([layout.PREPARED / "edges.npz", layout.PREPARED / "features.npz"])
    records = [Record.of(scores, calibration, split, name, data) for name in ("validation", "test")]
    save_records(layout.RECORDS, records)

    best_epoch = read_json(layout.TRAIN_METRICS)["best_epoch"]
    curves = plots.curves(plots.read_curves(layout.CURVES), best_epoch)
    plots.save(curves, layout.PLOTS / "curves.png")
    plots.save(plots.confusion(counts, classes), layout.PLOTS / "confusion.png")
    print(in_words(metrics))


if __name__ == "__main__":
    with exit_on_error():
        main()
