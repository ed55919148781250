"""The review queue: nodes in the order in which a person should look at them."""

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.target import Answers, Target


def queue_table(ids: pa.Array, target: Target, answers: Answers) -> pa.Table:
    """The rows of data/queue.csv. `answers` are for `ids`."""
    order, columns = target.queue_columns(answers)
    return pa.table({"rank": np.arange(1, len(order) + 1), "id": ids.take(order), **columns})


def known_queue(
    ids: pa.Array, nodes: Array, target: Target, predictions: Predictions, known: Examples
) -> pa.Table:
    """Of those among the graph's own `nodes` that have no label."""
    waiting = nodes[~np.isin(nodes, known.nodes)]
    return queue_table(ids.take(waiting), target, target.answer(predictions, waiting))
