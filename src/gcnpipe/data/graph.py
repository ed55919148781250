"""The one shape that every input format becomes.

Its two constructors import their work when called: that code builds on this class, and needs
pandas or Arrow, which most stages never load.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from gcnpipe.core.errors import warn
from gcnpipe.data.schema import Marker, PrepareParams

if TYPE_CHECKING:
    from collections.abc import Sequence

    import pyarrow as pa

    from gcnpipe.data.arrays import Array
    from gcnpipe.data.matrices import Matrix

UNLABELLED = -1


@dataclass(frozen=True, eq=False)
class Graph:
    """Nodes numbered 0..N-1 in file order, their edges, and what is known about them."""

    ids: pa.Array  # [N] text, exactly as typed
    edges: Array  # [E, 2] int32 (from, to), as listed: duplicates and self loops included
    labels: Array  # [N] int32 positions in `classes`, or UNLABELLED
    classes: list[str]  # sorted
    weights: Array | None = None  # [E] float32
    features: Matrix | None = None  # [N, F] features that came as a matrix
    feature_names: list[str] | None = None  # [F] where the input names the matrix's columns
    indexed: bool = False  # the matrix came as lists of indices, which do not tell its width
    columns: pa.Table | None = None  # [N] rows of features that came as columns, not yet encoded
    parts: Array | None = None  # [S, N] int8, the input's own S splits: PART_NAMES position, or -1
    id_type: str = "string"  # Arrow's name for the type that the IDs came in
    label_type: str = "string"
    params: PrepareParams = field(default_factory=PrepareParams)  # with what reading guessed
    known: int = 0  # for new nodes: how many trained ones come before them in `edges`
    dropped: dict[str, int] = field(default_factory=dict)  # counts of what reading left out
    notes: list[str] = field(default_factory=list)  # what reading chose, as lines to print
    warnings: list[str] = field(default_factory=list)  # what it left out or changed

    def __len__(self) -> int:
        return len(self.ids)

    @staticmethod
    def from_frames(
        nodes: Any,
        edges: Any = None,
        *,
        label: str | None = None,
        id: str | None = None,
        features: Any = None,
        known: Any = None,
        **options: Any,
    ) -> Graph:
        """From pandas DataFrames or Arrow tables, by the same rules as from files.

        `options` are the other keys of the `prepare` section, such as `weight` and `unlabelled`.
        `features` is a matrix with a row for each node, or a DataFrame indexed like `nodes` or by
        ID. With `known`, the IDs of a trained graph, the result holds new nodes, and its edges
        number them after the known ones.
        """
        from gcnpipe.inputs.from_frames import graph_from_frames

        options |= {"label": label, "id": id}
        graph = graph_from_frames(nodes, edges, features, known, options)
        warn(graph.warnings)
        return graph

    @staticmethod
    def from_matrices(
        adjacency: Any,
        features: Any = None,
        labels: Any = None,
        *,
        ids: Any = None,
        masks: Sequence[Any] | None = None,
        unlabelled: Sequence[Marker] | Marker = (),
        known: Any = None,
        **options: Any,
    ) -> Graph:
        """From SciPy or NumPy matrices: adjacency [N, N], features [N, F] and labels [N].

        A label that is None, NaN or among `unlabelled` is unknown. `masks` are three boolean
        arrays that mark the train, validation and test nodes. With `known`, the result holds new
        nodes: the adjacency covers the known nodes and then them, and the features only them.
        `options` are the `prepare` section's other keys on labels: `task` and `classes`.
        """
        from gcnpipe.inputs.from_arrays import graph_from_matrices

        options |= {"unlabelled": unlabelled}
        graph = graph_from_matrices(adjacency, features, labels, ids, masks, known, options)
        warn(graph.warnings)
        return graph
