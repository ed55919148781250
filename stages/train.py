"""Fit the model on the training labels, keeping its best epoch on the validation labels."""

import shutil

from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import read_json, write_json, write_text
from gcnpipe.graph.part import Part
from gcnpipe.models.params import ModelParams
from gcnpipe.preprocessing.normalize import Inputs
from gcnpipe.training.ensemble import fit
from gcnpipe.training.machine import pick_device
from gcnpipe.training.params import TrainParams
from gcnpipe.training.ranks import joined
from gcnpipe.training.summary import curves_csv, summarize
from gcnpipe.training.task import Task


def main() -> None:
    model, params = ModelParams.load(), TrainParams.load()
    inputs = Inputs.load(layout.NORMALIZED)
    train, validation = Part.load(layout.SPLIT, "train"), Part.load(layout.SPLIT, "validation")
    classes = read_json(layout.PREPARED / "classes.json")

    with joined(pick_device(params.device)) as ranks:
        task = Task(inputs, train, validation, classes, model, params, ranks)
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
