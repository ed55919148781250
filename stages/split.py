"""Freeze the train, validation and test examples, each part in a file with its own labels."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import load_arrays
from gcnpipe.data.edge_list import save_hidden_edges
from gcnpipe.data.examples import Examples, save_split
from gcnpipe.data.ids import load_ids
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.tasks.task import Task


def main() -> None:
    params = SplitParams.load()
    task, examples = Task.load(layout.PREPARED), Examples.load(layout.PREPARED, "labels")
    given = load_arrays(layout.PREPARED / "given_split.npz").get("parts")

    split, hidden_edges = steps.split(task, examples, load_ids(layout.PREPARED), given, params)

    save_split(layout.SPLIT, split)
    save_hidden_edges(layout.SPLIT, hidden_edges)


if __name__ == "__main__":
    with exit_on_error():
        main()
