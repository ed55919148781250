"""Train and judge the model again on each fold, if folds.count asks for any."""

from functools import partial

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json
from gcnpipe.tasks.params import CalibrateParams, FoldsParams
lazy from gcnpipe import steps
lazy from gcnpipe.data.arrays import load_arrays
lazy from gcnpipe.data.edge_list import EdgeList, load_hidden_edges
lazy from gcnpipe.data.examples import Examples
lazy from gcnpipe.data.ids import load_ids
lazy from gcnpipe.data.linked import NodeSets
lazy from gcnpipe.data.matrices import load_matrix
lazy from gcnpipe.data.normalize import Inputs
lazy from gcnpipe.settings.settings import Settings
lazy from gcnpipe.tasks.folds import folds_in_words, make_folds, summarize_folds
lazy from gcnpipe.tasks.splits import SplitParams
lazy from gcnpipe.tasks.task import Task
lazy from gcnpipe.training.process import set_environment


def main() -> None:
    if not (count := FoldsParams.load().count):
        write_json(layout.FOLD_METRICS, {})
        return
    set_environment()
    settings, calibrate, prepared = Settings.load(), CalibrateParams.load(), layout.PREPARED
    task, examples = Task.load(prepared), Examples.load(prepared, "labels")
    given = load_arrays(prepared / "given_split.npz").get("parts")
    ids, sets = load_ids(prepared), NodeSets.load(layout.TRAINED_SETS)
    edges = EdgeList.load(prepared), load_hidden_edges(layout.SPLIT)
    features = load_matrix(prepared / "features.npz"), read_json(prepared / "feature_names.json")

    folds = make_folds(task, examples, ids, given, SplitParams.load(), count)
    around = partial(steps.context, task, *edges, *features, params=settings.context, sets=sets)
    model = Inputs.load(layout.NORMALIZED), around, settings, calibrate
    summary = summarize_folds([*steps.cross_validate(task, folds, *model, own_process=True)])

    write_json(layout.FOLD_METRICS, summary)
    print(folds_in_words(summary))


if __name__ == "__main__":
    with exit_on_error():
        main()
