"""Freeze the train, validation and test examples, each part in a file with its own labels."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import load_arrays
from gcnpipe.data.edge_list import save_hidden_edges
from gcnpipe.data.examples import Examples, save_split
from gcnpipe.data.ids import load_ids
from gcnpipe.data.times import Times
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.tasks.task import Task
from stages import links


def main() -> None:
    params, task = SplitParams.load(), Task.load(layout.PREPARED)
    if task.links:
        links.split(task.links)
        return
    examples = Examples.load(layout.PREPARED, "labels")
    given = load_arrays(layout.PREPARED / "given_split.npz").get("parts")
    ids, times = load_ids(layout.PREPARED), Times.load(layout.PREPARED)

    split, hidden_edges = steps.split(task, examples, ids, given, params, times)

    save_split(layout.SPLIT, split)
    save_hidden_edges(layout.SPLIT, hidden_edges)


if __name__ == "__main__":
    with exit_on_error():
        main()
