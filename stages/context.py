"""Describe each node's neighbourhood in named columns, for the trees and the linear model."""

from gcnpipe import steps
from gcnpipe.context.params import ContextParams
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_text
from gcnpipe.data.edge_list import EdgeList, load_hidden_edges
from gcnpipe.data.examples import Examples
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.matrices import load_matrix
from gcnpipe.tasks.task import Task
from stages import links


def main() -> None:
    params, task = ContextParams.load(), Task.load(layout.PREPARED)
    if task.links:
        links.context(task.links)
        return
    if not params.evidence:  # DVC warns of an output folder that is empty
        write_text(layout.CONTEXT / "README", "context.evidence in params.yaml names none.\n")
        return
    train = Examples.load(layout.SPLIT, "train")
    edges, hidden = EdgeList.load(layout.PREPARED), load_hidden_edges(layout.SPLIT)
    features = load_matrix(layout.PREPARED / "features.npz")
    names = read_json(layout.PREPARED / "feature_names.json")
    sets = NodeSets.load(layout.TRAINED_SETS)

    surroundings = steps.context(task, edges, hidden, features, names, train, params, sets)

    assert surroundings is not None
    surroundings.save(layout.CONTEXT)


if __name__ == "__main__":
    with exit_on_error():
        main()
