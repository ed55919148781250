"""Write every node's prediction, with how sure it is, and its embedding."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.context import Context
from gcnpipe.data.examples import Examples, load_split
from gcnpipe.data.ids import load_ids
from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.output import known_tables, write_embeddings, write_predictions
from gcnpipe.tasks.task import load_target


def main() -> None:
    target, predictions = load_target(layout.CALIBRATION), Predictions.load(layout.SCORES)
    ids, split = load_ids(layout.PREPARED), load_split(layout.SPLIT)
    known = Examples.load(layout.PREPARED, "labels")

    if len(known) < len(ids) and Context.load(layout.CONTEXT):
        from gcnpipe.prediction.predictor import Predictor  # torch, which is slow to load

        predictions = Predictor.load(layout.DATA).with_every_label(predictions)

    write_predictions(layout.PREDICTIONS, known_tables(ids, target, predictions, split, known))
    write_embeddings(layout.EMBEDDINGS, ids, predictions.embeddings)
    print(f"Labelled {len(ids):,} nodes in {layout.PREDICTIONS}.")


if __name__ == "__main__":
    with exit_on_error():
        main()
