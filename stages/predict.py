"""Write every node's prediction, with how sure it is, and its embedding."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json
from gcnpipe.data.context import Context
from gcnpipe.data.examples import Examples, load_split
from gcnpipe.data.ids import load_file_order, load_ids
from gcnpipe.data.linked import NodeSets, subjects
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import load_predictions
from gcnpipe.data.update import latest_inputs
from gcnpipe.prediction.node_cards import Delivered
from gcnpipe.prediction.output import known_tables, write_embeddings, write_predictions
from gcnpipe.prediction.queue import known_queue
from gcnpipe.tasks.task import Task, load_target
from stages import links
lazy from gcnpipe.prediction.predictor import Predictor


def main() -> None:
    task = Task.load(layout.PREPARED)
    if task.links:
        links.predict()
        return
    target, predictions = load_target(layout.CALIBRATION), load_predictions(layout.DATA)
    ids, split = load_ids(layout.PREPARED), load_split(layout.SPLIT)
    known = Examples.load(layout.PREPARED, "labels")
    order = load_file_order(layout.PREPARED, len(ids))
    nodes = order[: len(subjects(NodeSets.load(layout.PREPARED), len(ids)))]  # they are read first

    predictor = None
    if Context.load(layout.CONTEXT) or (len(known) < len(nodes) and layout.LATER.exists()):
        predictor = Predictor.load(layout.DATA)
        predictions = predictor.delivered(predictions)

    tables = known_tables(ids, nodes, target, predictions, split, known)
    write_predictions(layout.PREDICTIONS, tables)
    write_embeddings(layout.EMBEDDINGS, ids, nodes, predictions.embeddings)
    write_predictions(layout.QUEUE, [known_queue(ids, nodes, target, predictions, known)])
    trained = Inputs.load(layout.NORMALIZED)
    names = read_json(layout.PREPARED / "feature_names.json")
    inputs = latest_inputs(layout.PREPARED, trained) or trained
    delivered = Delivered(ids, nodes, target, predictions, split, known)
    delivered.cards(inputs, names, predictor).save(layout.CARDS)
    print(f"Labelled {len(nodes):,} {task.unit.plural} in {layout.PREDICTIONS}.")


if __name__ == "__main__":
    with exit_on_error():
        main()
