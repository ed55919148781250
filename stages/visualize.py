"""Draw the hidden layer in two dimensions with t-SNE."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.data.arrays import save_arrays
from gcnpipe.data.linked import NodeSets, subjects
from gcnpipe.data.predictions import load_predictions
from gcnpipe.reports import plots
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.task import load_target


def main() -> None:
    target, predictions = load_target(layout.CALIBRATION), load_predictions(layout.DATA)
    if not predictions.embeddings.size:
        save_arrays(layout.EMBEDDING_MAP)
        plots.save(plots.notice("Links have no map."), layout.PLOTS / "tsne.png")
        return
    nodes = subjects(NodeSets.load(layout.PREPARED), len(predictions))

    embedding_map = EmbeddingMap.fit(predictions, target, nodes)

    embedding_map.save(layout.EMBEDDING_MAP)
    groups = target.groups(target.answer(predictions, embedding_map.nodes))
    plots.save(embedding_map.figure(groups), layout.PLOTS / "tsne.png")


if __name__ == "__main__":
    with exit_on_error():
        main()
