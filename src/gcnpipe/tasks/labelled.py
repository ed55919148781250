"""The labels of a graph, once they are read."""

from dataclasses import dataclass, field

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.params import PrepareParams
from gcnpipe.tasks.target import Target


@dataclass(frozen=True)
class Labelled:
    target: Target
    examples: Examples  # every node that has a label
    params: PrepareParams  # with how the labels were read
    label_type: str = "string"  # Arrow's name for the type that they came in
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # labels that were left out or changed
    edge_parts: Array | None = None  # [1, E] the input's own split of its links
