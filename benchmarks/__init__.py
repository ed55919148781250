"""Measurements of speed and accuracy. The only place that imports PyTorch Geometric."""

import torch

# PyG 2.8 calls this as it loads, on a function that no benchmark runs, and torch 2.16 lacks it.
vars(torch.jit).setdefault("script", lambda function: function)
