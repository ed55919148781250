"""Build the normalised adjacency Â, and scale the features."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.edge_list import EdgeList, load_hidden_edges
from gcnpipe.data.matrices import load_matrix
from gcnpipe.data.normalize import NormalizeParams


def main() -> None:
    params = NormalizeParams.load()
    edges, hidden = EdgeList.load(layout.PREPARED), load_hidden_edges(layout.SPLIT)
    features = load_matrix(layout.PREPARED / "features.npz")

    steps.normalize(edges, hidden, features, params).save(layout.NORMALIZED)


if __name__ == "__main__":
    with exit_on_error():
        main()
