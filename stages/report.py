"""Gather the results into one HTML file that opens offline."""

from typing import Any

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_text
from gcnpipe.core.params import read_params
from gcnpipe.data.examples import Examples, load_split
from gcnpipe.data.ids import load_ids
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import load_predictions
from gcnpipe.data.times import Times
from gcnpipe.data.update import latest_inputs
from gcnpipe.prediction.cards import Cards
from gcnpipe.reports.blend_findings import BlendFindings
from gcnpipe.reports.curves import read_curves
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.reports.listings import listings
from gcnpipe.reports.page import render, render_unscored
from gcnpipe.reports.results import Results
from gcnpipe.reports.standing import headline
from gcnpipe.tasks.splits import NO_SCORE
from gcnpipe.tasks.task import Task, load_target
from gcnpipe.training.params import TrainParams

SECTIONS = (
    "data",
    "prepare",
    "split",
    "normalize",
    "context",
    "model",
    "train",
    "blend",
    "calibrate",
)


def main() -> None:
    params = read_params()
    known: dict[str, Any] = {
        "params": {name: params.get(name) or {} for name in SECTIONS},
        "data": read_json(layout.DATA_SUMMARY),
        "sets": NodeSets.load(layout.PREPARED),
        "unit": Task.load(layout.PREPARED).unit,
        "cards": Cards.load(layout.CARDS),
    }
    # DVC warns of an output folder that is empty.
    write_text(layout.LISTS / "README", "The report's lists, for tasks that have any.\n")
    if not read_json(layout.TEST_METRICS)["nodes"]:
        write_text(layout.REPORT, render_unscored(known))
        print(f"{NO_SCORE} The predictions are in {layout.PREDICTIONS}.")
        return

    trained = Inputs.load(layout.NORMALIZED)
    results = Results(
        **known,
        objective=TrainParams.load().objective,
        ids=load_ids(layout.PREPARED),
        target=load_target(layout.CALIBRATION),
        labelled=Examples.load(layout.PREPARED, "labels").nodes,
        adjacency=(latest_inputs(layout.PREPARED, trained) or trained).adjacency.matrix,
        split=load_split(layout.SPLIT),
        predictions=load_predictions(layout.DATA),
        embedding_map=EmbeddingMap.load(layout.EMBEDDING_MAP),
        curves=read_curves(layout.CURVES),
        train=read_json(layout.TRAIN_METRICS),
        test=read_json(layout.TEST_METRICS),
        baselines=read_json(layout.BASELINE_METRICS),
        blend=BlendFindings.load(layout.BLEND),
        folds=read_json(layout.FOLD_METRICS),
        times=Times.load(layout.PREPARED),
    )
    lists = listings(results)
    for name, listing in lists.items():
        write_text(layout.LISTS / f"{name}.csv", listing.as_csv())
    write_text(layout.REPORT, render(results, lists))
    print(f"Open {layout.REPORT} in a browser.\n{headline(results)}")


if __name__ == "__main__":
    with exit_on_error():
        main()
