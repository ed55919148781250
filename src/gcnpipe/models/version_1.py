"""Model files of format version 1, which gcnpipe 0.2.0 wrote, in today's terms."""

import re
from typing import Any

import numpy as np
from torch import Tensor

from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.normalize import Inputs
from gcnpipe.nn.params import ModelParams

Weights = dict[str, Tensor]


def upgrade(about: dict[str, Any], weights: Weights) -> tuple[dict[str, Any], Weights]:
    target = {"task": "classification", "names": about["classes"]}
    model = _without_idle_options(ModelParams.parse(about["model"]))
    return about | {"target": target, "model": model.as_dict()}, _renamed(weights)


def edges_of(inputs: Inputs) -> EdgeList:
    """A saved model held only Â. This is an edge list that gives it."""
    graph, nodes = inputs.adjacency, np.arange(inputs.adjacency.size)
    links = graph.rows(nodes, graph.directions - 1).tocoo()
    left, right = graph.scales(links.row, links.col, graph.directions - 1)
    weights = (links.data / left / right * inputs.weight_unit) if inputs.weighted else None
    edges = EdgeList(np.column_stack([links.row, links.col]).astype(np.int32), weights)
    return edges.take(links.row != links.col)


def _without_idle_options(params: ModelParams) -> ModelParams:
    """Turn off the options that had no effect then, and so have no weights in the file."""
    if params.kind in ("appnp", "grand", "sgc"):
        params = params.replace(skip=0)
    if params.kind == "grand" and params.layers <= 2 and not (params.residual or params.jumping):
        params = params.replace(norm="none")
    return params


def _renamed(weights: Weights) -> Weights:
    """One list, `frame`, held the input layer if there was one, and later the output layer."""
    last = max(map(int, re.findall(r"\.frame\.(\d+)\.", " ".join(weights))), default=0)

    def new(name: str) -> str:
        name = name.replace(f".frame.{last}.", ".output.").replace(".frame.0.", ".input.")
        return name.replace(".own", ".root_weight")

    return {new(name): tensor for name, tensor in weights.items()}
