"""The graph neural network as a model: one or more trained runs, and the file they are saved in."""

import json
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import atomic, require
from gcnpipe.data.arrays import Array
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import PROPAGATING, ModelParams
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import parse_target
from gcnpipe.training.distributed import Ranks
from gcnpipe.training.fit import Trained, fit
from gcnpipe.training.job import Job
from gcnpipe.training.params import TrainParams

FORMAT_VERSION = 2


class GNNModel:
    runs: list[GNN]
    target: Target
    trained: Trained  # not saved

    def __init__(self, params: ModelParams, training: TrainParams) -> None:
        self.params, self.training = params, training

    def fit(self, problem: Problem, ranks: Ranks | None = None, **options: Any) -> Self:
        parts = problem.inputs, problem.train, problem.validation, problem.target
        self.trained = fit(Job(*parts, self.params, self.training, ranks or Ranks()), **options)
        self.runs, self.target = self.trained.runs, problem.target
        return self

    @property
    def hops(self) -> int:
        return self.runs[0].hops

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        """From just the part of the graph that these nodes can see."""
        distinct, places = np.unique(nodes, return_inverse=True)
        found = self.predict_batch(Batch.around(inputs, distinct, self.hops))
        return Predictions(found.outputs[:, places], found.embeddings[places])

    def predict_batch(self, batch: Batch) -> Predictions:
        with torch.no_grad():
            outputs, embeddings = zip(*(run.embed(batch) for run in self.runs), strict=True)
        return Predictions(torch.stack(outputs).numpy(), embeddings[0].numpy())

    def save(self, path: Path) -> None:
        first = self.runs[0]
        about = {
            "format_version": FORMAT_VERSION,
            "target": msgspec.to_builtins(self.target),
            "features": first.features,
            "directed": first.directed,
            "runs": len(self.runs),
            "model": self.params.as_dict(),
            "train": self.training.as_dict(),
        }
        # One metadata key: safetensors writes several in an order that changes between runs.
        content = save(torch.nn.ModuleList(self.runs).state_dict(), {"gcnpipe": json.dumps(about)})
        with atomic(path) as partial:
            partial.write_bytes(content)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(require(path), "pt") as file:
                about = json.loads((file.metadata() or {})["gcnpipe"])
                weights = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if about["format_version"] > FORMAT_VERSION:
                raise UserError(f"{path} was saved by a newer gcnpipe. Upgrade to open it.")
            params = ModelParams.parse(about["model"])
            if about["format_version"] == 1:
                params = _from_version_1(params)
                about["target"] = msgspec.to_builtins(Classes(names=about["classes"]))
            model = cls(params, TrainParams.parse(about["train"]))
            model.target = parse_target(about["target"])
            shape = about["features"], model.target.width, about["directed"]
            with torch.device("meta"):
                model.runs = [GNN(params, *shape) for _ in range(about["runs"])]
            torch.nn.ModuleList(model.runs).load_state_dict(weights, assign=True)
        except (SafetensorError, KeyError, RuntimeError, json.JSONDecodeError):
            raise UserError(f"{path} is damaged or not a gcnpipe model. Train again.") from None
        return model


def _from_version_1(params: ModelParams) -> ModelParams:
    """Turn off the options that had no effect then, and so have no weights in the file."""
    if params.kind in PROPAGATING:
        params = params.replace(skip=0)
    if params.kind == "grand" and params.layers <= 2 and not (params.residual or params.jumping):
        params = params.replace(norm="none")
    return params
