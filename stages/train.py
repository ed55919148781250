"""Fit the model on the training labels, keeping its best epoch on the validation labels."""

import shutil

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json, write_text
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.params import ModelParams
from gcnpipe.training.distributed import joined
from gcnpipe.training.fit import fit
from gcnpipe.training.job import Job
from gcnpipe.training.logs import curves_csv, summarize
from gcnpipe.training.machine import pick_device
from gcnpipe.training.params import TrainParams


def main() -> None:
    model, params = ModelParams.load(), TrainParams.load()
    inputs = Inputs.load(layout.NORMALIZED)
    train, validation = (
        Examples.load(layout.SPLIT, "train"),
        Examples.load(layout.SPLIT, "validation"),
    )
    classes = read_json(layout.PREPARED / "classes.json")

    with joined(pick_device(params.device)) as ranks:
        task = Job(inputs, train, validation, classes, model, params, ranks)
        trained = fit(task, layout.CHECKPOINTS, progress=True)

    if ranks.leads:
        trained.ensemble.save(layout.MODEL)
        trained.scores.save(layout.SCORES)
        write_text(layout.CURVES, curves_csv(trained))
        write_json(layout.TRAIN_METRICS, summarize(trained))
        shutil.rmtree(layout.CHECKPOINTS, ignore_errors=True)


if __name__ == "__main__":
    with exit_on_error():
        main()
