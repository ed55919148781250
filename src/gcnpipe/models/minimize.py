"""Minimise a torch function of a few weights with SciPy's L-BFGS, which can keep to bounds."""

from collections.abc import Callable

import numpy as np
import torch
from scipy import optimize
from torch import Tensor

from gcnpipe.data.arrays import Array


def minimize(
    loss: Callable[[Tensor], Tensor], start: Array, steps: int, lowest: float | None = None
) -> Array:
    def value_and_gradient(flat: Array) -> tuple[float, Array]:
        weights = torch.tensor(flat.reshape(start.shape), dtype=torch.float32, requires_grad=True)
        with torch.enable_grad():
            value = loss(weights)
            [gradient] = torch.autograd.grad(value, weights)
        return value.item(), gradient.double().numpy().ravel()

    found = optimize.minimize(
        value_and_gradient,
        start.ravel(),
        method="L-BFGS-B",
        jac=True,
        bounds=None if lowest is None else optimize.Bounds(lowest),
        options={"maxiter": steps},
    )
    return found.x.reshape(start.shape).astype(np.float32)
