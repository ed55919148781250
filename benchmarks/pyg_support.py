"""PyG 2.8 predates Python 3.15 and torch 2.16. Import it from here. No timed code is changed."""

import typing

import torch

vars(torch.jit).setdefault("script", lambda function: function)  # called once, as it loads

from torch_geometric import inspector, nn, utils  # noqa: E402

inspector.eval_type = lambda value, names: typing._eval_type(value, names, None, ())

__all__ = ["nn", "utils"]
