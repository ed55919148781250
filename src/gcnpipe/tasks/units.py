"""What is predicted for. The unit decides how to split, and which edges training may see."""

from dataclasses import dataclass, field
from typing import Any

from gcnpipe.data.graph import Graph


@dataclass(frozen=True)
class Unit:
    name: str
    plural: str = "nodes"
    is_pair: bool = False  # then the examples are edges themselves, and the split hides some
    has_time: bool = True  # can its examples be split into earlier and later?
    has_neighbours: bool = True  # are they linked to each other?
    split_options: dict[str, Any] = field(default_factory=dict)  # what `init` starts from


UNITS = {
    "node": Unit("node"),
    # A graph that lacks many of its links is unlike the one that the model will be used on.
    "pair": Unit(
        "pair",
        "links",
        is_pair=True,
        split_options={"train_fraction": 0.8, "validation_fraction": 0.1},
    ),
    # Sets of graphs are small, so training gets nearly all of each fold.
    "graph": Unit(
        "graph",
        "graphs",
        has_time=False,
        has_neighbours=False,
        split_options={"train_fraction": 0.7, "validation_fraction": 0.1},
    ),
}


def unit_of(graph: Graph) -> Unit:
    return UNITS["pair" if graph.params.is_about_links else "graph" if graph.is_many else "node"]
