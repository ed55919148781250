"""Gather the results into one HTML file that opens offline."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_text
from gcnpipe.core.params import read_params
from gcnpipe.data.arrays import load_arrays
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.graph import UNLABELLED
from gcnpipe.data.ids import load_ids
from gcnpipe.data.matrices import load_matrix
from gcnpipe.data.predictions import Predictions
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.reports.page import headline, render
from gcnpipe.reports.plots import read_curves
from gcnpipe.reports.results import Results
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.training.params import TrainParams

SECTIONS = ("data", "prepare", "normalize", "split", "model", "train", "calibrate")


def main() -> None:
    params = read_params()
    results = Results(
        params={name: params.get(name) or {} for name in SECTIONS},
        training=TrainParams.load(),
        ids=load_ids(layout.PREPARED),
        classes=read_json(layout.PREPARED / "classes.json"),
        unlabelled=load_arrays(layout.PREPARED / "labels.npz")["labels"] == UNLABELLED,
        adjacency=load_matrix(layout.NORMALIZED / "adjacency.npz"),
        split={name: Examples.load(layout.SPLIT, name) for name in PART_NAMES},
        scores=Predictions.load(layout.SCORES),
        calibration=Calibration.load(layout.CALIBRATION),
        embedding_map=EmbeddingMap.load(layout.EMBEDDING_MAP),
        curves=read_curves(layout.CURVES),
        data=read_json(layout.DATA_SUMMARY),
        train=read_json(layout.TRAIN_METRICS),
        test=read_json(layout.TEST_METRICS),
        baselines=read_json(layout.BASELINE_METRICS),
    )
    write_text(layout.REPORT, render(results))
    print(f"{headline(results)}\nOpen {layout.REPORT} in a browser.")


if __name__ == "__main__":
    with exit_on_error():
        main()
