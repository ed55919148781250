"""Trained runs of one model, and the file they are saved in."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from gcnpipe.core.errors import UserError
from gcnpipe.core.files import atomic, require
from gcnpipe.data.arrays import Array
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.network import GNN
from gcnpipe.nn.params import PROPAGATING, ModelParams

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Ensemble:
    runs: list[GNN]
    classes: list[str]
    training: dict[str, Any]  # the `train` params that made it

    @property
    def hops(self) -> int:
        return self.runs[0].hops

    def logits(self, inputs: Inputs, nodes: Array) -> Array:
        """[runs, nodes, classes], from just the part of the graph that these nodes can see."""
        distinct, places = np.unique(nodes, return_inverse=True)
        return self.run(Batch.around(inputs, distinct, self.hops))[:, places]

    def run(self, batch: Batch) -> Array:
        with torch.no_grad():
            return np.stack([run(batch).numpy() for run in self.runs])

    def save(self, path: Path) -> None:
        first = self.runs[0]
        about = {
            "format_version": FORMAT_VERSION,
            "classes": self.classes,
            "features": first.features,
            "directed": first.directed,
            "runs": len(self.runs),
            "model": first.params.as_dict(),
            "train": self.training,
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
            shape = about["features"], len(about["classes"]), about["directed"]
            params = ModelParams.parse(about["model"])
            if about["format_version"] == 1:
                params = _from_version_1(params)
            with torch.device("meta"):
                runs = [GNN(params, *shape) for _ in range(about["runs"])]
            torch.nn.ModuleList(runs).load_state_dict(weights, assign=True)
        except (SafetensorError, KeyError, RuntimeError, json.JSONDecodeError):
            raise UserError(f"{path} is damaged or not a gcnpipe model. Train again.") from None
        return cls(runs, about["classes"], about["train"])


def _from_version_1(params: ModelParams) -> ModelParams:
    """Turn off the options that had no effect then, and so have no weights in the file."""
    if params.kind in PROPAGATING:
        params = params.replace(skip=0)
    if params.kind == "grand" and params.layers <= 2 and not (params.residual or params.jumping):
        params = params.replace(norm="none")
    return params
