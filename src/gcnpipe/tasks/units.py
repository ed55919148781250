"""What is predicted for. The unit decides how to split, and which edges training may see."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.graph import Graph
from gcnpipe.tasks.splits import SplitParams, split_nodes


@dataclass(frozen=True)
class Unit:
    name: str
    # From the examples, their strata, every node's ID, the input's own splits and the params.
    split: Callable[[Examples, Array, pa.Array, Array | None, SplitParams], Split]
    hidden_edges: Callable[[Split], Array]  # the edge rows that would give held-out answers away
    plural: str = "nodes"
    has_time: bool = True  # can its examples be split into earlier and later?
    has_neighbours: bool = True  # are they linked to each other?
    split_options: dict[str, Any] = field(default_factory=dict)  # what `init` starts from


def _no_edges(split: Split) -> Array:
    """An edge holds no node's label."""
    return np.empty(0, np.int64)


UNITS = {
    "node": Unit("node", split_nodes, _no_edges),
    # Sets of graphs are small, so training gets nearly all of each fold.
    "graph": Unit(
        "graph",
        split_nodes,
        _no_edges,
        "graphs",
        False,
        False,
        {"train_fraction": 0.7, "validation_fraction": 0.1},
    ),
}


def unit_of(graph: Graph) -> Unit:
    return UNITS["graph" if graph.is_many else "node"]
