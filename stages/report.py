"""Gather the results into one HTML file that opens offline."""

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
from gcnpipe.reports.blend import BlendFindings
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.reports.page import headline, render, render_unscored
from gcnpipe.reports.plots import read_curves
from gcnpipe.reports.results import Results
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
    sets = NodeSets.load(layout.PREPARED)
    if not read_json(layout.TEST_METRICS)["nodes"]:
        write_text(layout.REPORT, render_unscored(read_json(layout.DATA_SUMMARY), sets))
        print(f"{NO_SCORE} The predictions are in {layout.PREDICTIONS}.")
        return

    params, trained = read_params(), Inputs.load(layout.NORMALIZED)
    results = Results(
        params={name: params.get(name) or {} for name in SECTIONS},
        objective=TrainParams.load().objective,
        ids=load_ids(layout.PREPARED),
        target=load_target(layout.CALIBRATION),
        labelled=Examples.load(layout.PREPARED, "labels").nodes,
        adjacency=(latest_inputs(layout.PREPARED, trained) or trained).adjacency.matrix,
        split=load_split(layout.SPLIT),
        predictions=load_predictions(layout.DATA),
        embedding_map=EmbeddingMap.load(layout.EMBEDDING_MAP),
        curves=read_curves(layout.CURVES),
        data=read_json(layout.DATA_SUMMARY),
        train=read_json(layout.TRAIN_METRICS),
        test=read_json(layout.TEST_METRICS),
        baselines=read_json(layout.BASELINE_METRICS),
        blend=BlendFindings.load(layout.BLEND),
        sets=sets,
        unit=Task.load(layout.PREPARED).unit,
        folds=read_json(layout.FOLD_METRICS),
        times=Times.load(layout.PREPARED),
    )
    write_text(layout.REPORT, render(results))
    print(f"Open {layout.REPORT} in a browser.\n{headline(results)}")


if __name__ == "__main__":
    with exit_on_error():
        main()
