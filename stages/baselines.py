"""Score simple rivals on the same split, to show whether the graph and the model help."""

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_json
from gcnpipe.data.examples import load_split
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.update import latest_inputs
from gcnpipe.evaluation.baselines import score_baselines
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.task import Task
from gcnpipe.training.params import TrainParams
from gcnpipe.training.process import reusing_memory, set_environment
from stages import links


def main() -> None:
    set_environment()
    training, calibrate = TrainParams.load(), CalibrateParams.load()
    task, inputs = Task.load(layout.PREPARED), Inputs.load(layout.NORMALIZED)
    if task.links:
        links.baselines(task.links)
        return
    split, latest = load_split(layout.SPLIT), latest_inputs(layout.PREPARED, inputs)

    problem = steps.pose(task, inputs, split["train"], split["validation"])
    with reusing_memory(large=True):
        scores = score_baselines(problem, split["test"], training, calibrate, latest)

    write_json(layout.BASELINE_METRICS, scores)


if __name__ == "__main__":
    with exit_on_error():
        main()
