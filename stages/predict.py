"""Write every node's class, confidence and conformal set, and its embedding."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.ids import load_ids
from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.output import known_tables, write_embeddings, write_predictions
from gcnpipe.tasks.classes.calibration import Calibration


def main() -> None:
    ids, scores = load_ids(layout.PREPARED), Predictions.load(layout.SCORES)
    classes = read_json(layout.PREPARED / "classes.json")
    calibration = Calibration.load(layout.CALIBRATION)
    split = {name: Examples.load(layout.SPLIT, name) for name in PART_NAMES}

    write_predictions(layout.PREDICTIONS, known_tables(ids, scores, classes, calibration, split))
    write_embeddings(layout.EMBEDDINGS, ids, scores.embeddings)
    print(f"Labelled {len(ids):,} nodes in {layout.PREDICTIONS}.")


if __name__ == "__main__":
    with exit_on_error():
        main()
