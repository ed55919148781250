"""Gather the results into one HTML file that opens offline."""

from gcnpipe.core import layout
from gcnpipe.core.arrays import load_arrays
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_text
from gcnpipe.core.matrices import load_matrix
from gcnpipe.core.params import read_params
from gcnpipe.evaluation.calibration import Calibration
from gcnpipe.graph.graph import UNLABELLED
from gcnpipe.graph.idmap import load_ids
from gcnpipe.graph.part import PART_NAMES, Part
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.reports.page import headline, render
from gcnpipe.reports.plots import read_curves
from gcnpipe.reports.results import Results
from gcnpipe.training.params import TrainParams
from gcnpipe.training.scores import Scores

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
        split={name: Part.load(layout.SPLIT, name) for name in PART_NAMES},
        scores=Scores.load(layout.SCORES),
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
