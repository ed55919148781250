"""Draw the hidden layer in two dimensions with t-SNE."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json
from gcnpipe.data.predictions import Predictions
from gcnpipe.reports import plots
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.classes.calibration import Calibration


def main() -> None:
    classes = read_json(layout.PREPARED / "classes.json")
    embedding_map = EmbeddingMap.fit(
        Predictions.load(layout.SCORES), Calibration.load(layout.CALIBRATION)
    )
    embedding_map.save(layout.EMBEDDING_MAP)
    plots.save(embedding_map.figure(classes), layout.PLOTS / "tsne.png")


if __name__ == "__main__":
    with exit_on_error():
        main()
