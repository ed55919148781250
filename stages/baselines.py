"""Score three simple rivals on the same split, to show whether the graph and the model help."""

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.models.baselines import score_baselines
from gcnpipe.tasks.classes.calibration import CalibrateParams
from gcnpipe.training.params import TrainParams


def main() -> None:
    params = TrainParams.load(), CalibrateParams.load()
    inputs = Inputs.load(layout.NORMALIZED)
    split = {name: Examples.load(layout.SPLIT, name) for name in PART_NAMES}
    classes = read_json(layout.PREPARED / "classes.json")
    write_json(layout.BASELINE_METRICS, score_baselines(inputs, split, classes, *params))


if __name__ == "__main__":
    with exit_on_error():
        main()
