"""Lay the hidden layer out in two dimensions with t-SNE. `evaluate` and `report` draw it."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import save_arrays
from gcnpipe.data.linked import NodeSets, subjects
from gcnpipe.data.predictions import load_predictions
from gcnpipe.reports.embedding import EmbeddingMap


def main() -> None:
    predictions = load_predictions(layout.DATA)
    if not predictions.embeddings.size:  # as of links
        save_arrays(layout.EMBEDDING_MAP)
        return
    nodes = subjects(NodeSets.load(layout.PREPARED), len(predictions))

    EmbeddingMap.fit(predictions, nodes).save(layout.EMBEDDING_MAP)


if __name__ == "__main__":
    with exit_on_error():
        main()
