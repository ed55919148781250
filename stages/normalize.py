"""Build the normalised adjacency and scale the features."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import load_arrays
from gcnpipe.data.matrices import load_matrix
from gcnpipe.data.normalize import NormalizeParams, normalize


def main() -> None:
    params = NormalizeParams.load()
    links = load_arrays(layout.PREPARED / "edges.npz")
    features = load_matrix(layout.PREPARED / "features.npz")
    normalize(links["edges"], links.get("weights"), features, params).save(layout.NORMALIZED)


if __name__ == "__main__":
    with exit_on_error():
        main()
