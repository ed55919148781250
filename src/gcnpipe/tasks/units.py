"""What is predicted for. The unit decides how to split, and which edges training may see."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, Split
from gcnpipe.tasks.splits import SplitParams, split_nodes


@dataclass(frozen=True)
class Unit:
    name: str
    # From the examples, their strata, every node's ID, the input's own splits and the params.
    split: Callable[[Examples, Array, pa.Array, Array | None, SplitParams], Split]
    hidden_edges: Callable[[Split], Array]  # the edge rows that would give held-out answers away


def _no_edges(split: Split) -> Array:
    """An edge holds no node's label."""
    return np.empty(0, np.int64)


UNITS = {"node": Unit("node", split_nodes, _no_edges)}
