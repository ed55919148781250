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
from gcnpipe.models.version_1 import upgrade
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import parse_target
from gcnpipe.training.distributed import Ranks
from gcnpipe.training.fit import Trained, fit
from gcnpipe.training.job import Job
from gcnpipe.training.params import TrainParams

FORMAT_VERSION = 2


class GNNModel:
    """An ensemble of `train.runs` networks, which differ only in their seeds."""

    runs: list[GNN]
    target: Target
    trained: Trained  # not saved

    def __init__(self, params: ModelParams, training: TrainParams) -> None:
        self.params, self.training = params, training

    def fit(self, problem: Problem, ranks: Ranks | None = None, **options: Any) -> Self:
        """`options` are those of `gcnpipe.training.fit.fit`."""
        self.trained = fit(Job(problem, self.params, self.training, ranks or Ranks()), **options)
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
            "unit": first.unit,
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
            if about["format_version"] == 1:
                about, weights = upgrade(about, weights)
            model = cls(ModelParams.parse(about["model"]), TrainParams.parse(about["train"]))
            model.target = parse_target(about["target"])
            shape = (
                about["features"],
                model.target.width,
                about["directed"],
                about.get("unit", "node"),
            )
            with torch.device("meta"):
                model.runs = [GNN(model.params, *shape) for _ in range(about["runs"])]
            torch.nn.ModuleList(model.runs).load_state_dict(weights, assign=True)
        except SafetensorError, KeyError, RuntimeError, json.JSONDecodeError:
            raise UserError(f"{path} is damaged or not a gcnpipe model. Train again.") from None
        return model
