"""The review queue: nodes in the order in which a person should look at them."""

from pathlib import Path

import numpy as np
import pyarrow as pa

from gcnpipe.prediction.output import write_predictions
from gcnpipe.tasks.target import Answers, Target


def queue_table(ids: pa.Array, target: Target, answers: Answers) -> pa.Table:
    """The rows of data/queue.csv. `answers` are for `ids`."""
    order, columns = target.queue_columns(answers)
    return pa.table({"rank": np.arange(1, len(order) + 1), "id": ids.take(order), **columns})


def write_queue(path: Path, queue: pa.Table) -> None:
    schema = pa.schema(
        f if pa.types.is_floating(f.type) else (f.name, "string") for f in queue.schema
    )
    write_predictions(path, [queue.cast(schema)])
