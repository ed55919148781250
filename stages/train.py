"""Fit the model on the training labels, keeping its best epoch on the validation labels."""

import shutil
from dataclasses import replace

from gcnpipe import steps
from gcnpipe.core import layout
from gcnpipe.core.errors import exit_on_error
from gcnpipe.core.files import write_json, write_text
from gcnpipe.data.context import Context
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.models.params import BlendParams
from gcnpipe.nn.params import ModelParams
from gcnpipe.pairs.context import PairContext
from gcnpipe.pairs.ranker import Ranker
from gcnpipe.tasks.scores import validation_scores
from gcnpipe.tasks.task import Task
from gcnpipe.training.distributed import joined
from gcnpipe.training.logs import curves_csv, describe
from gcnpipe.training.machine import pick_device
from gcnpipe.training.params import TrainParams
from gcnpipe.training.process import set_environment


def main() -> None:
    set_environment()
    model_params, params, blend = ModelParams.load(), TrainParams.load(), BlendParams.load()
    task, inputs = Task.load(layout.PREPARED), Inputs.load(layout.NORMALIZED)
    inputs = replace(inputs, context=Context.load(layout.CONTEXT))
    pairs = PairContext.load(layout.DATA, task.links.relation) if task.links else None
    train, validation = (Examples.load(layout.SPLIT, name) for name in ("train", "validation"))

    problem = steps.pose(task, inputs, train, validation)
    with joined(pick_device(params.device)) as ranks:
        options = {"ranks": ranks, "checkpoints": layout.CHECKPOINTS, "show_progress": True}
        posed = pairs.problem(inputs) if pairs else problem
        model = steps.train(posed, model_params, params, blend, own_process=True, **options)

    if ranks.leads:
        predictions, trained = model.predictions, model.trained
        if pairs:  # the model has scored a table of pairs, and is judged by how it ranks links
            predictions = Ranker.as_trained(model, pairs, inputs).judge(validation)
        scores = validation_scores(problem, predictions, params.objective)
        model.save(layout.DATA)
        predictions.save(layout.SCORES)
        write_text(layout.CURVES, curves_csv(trained))
        write_json(layout.TRAIN_METRICS, scores | model.summary() | describe(trained))
        shutil.rmtree(layout.CHECKPOINTS, ignore_errors=True)


if __name__ == "__main__":
    with exit_on_error():
        main()
