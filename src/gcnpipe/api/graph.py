"""The public `Graph`, with its ways in from Python."""

from collections.abc import Sequence
from typing import Any, Self

from gcnpipe.core.errors import warn
from gcnpipe.data import graph as data
from gcnpipe.data.params import Marker
from gcnpipe.inputs.from_arrays import graph_from_matrices
from gcnpipe.inputs.from_frames import graph_from_frames
from gcnpipe.inputs.from_networkx import graph_from_networkx
from gcnpipe.inputs.from_pyg import graph_from_pyg


class Graph(data.Graph):
    """Nodes, the edges between them, and what is known about them."""

    @classmethod
    def from_frames(
        cls,
        nodes: Any = None,
        edges: Any = None,
        *,
        label: str | list[str] | None = None,
        id: str | None = None,
        graphs: Any = None,
        features: Any = None,
        known: Any = None,
        **options: Any,
    ) -> Self:
        """From pandas DataFrames or Arrow tables, by the same rules as from files.

        `options` are the other keys of the `prepare` section, such as `weight` and `unlabelled`.
        `features` is a matrix with a row for each node, or a DataFrame indexed like `nodes` or by
        ID. With `known`, the IDs of a trained graph, the result holds new nodes, and its edges
        number them after the known ones.

        For several tables, `nodes` and `edges` are dicts of them by name. An update of those
        takes `tables=estimator.tables_` beside `known`. For many small graphs, `graphs` has a row
        and a label for each. To predict links, leave out the label, and the nodes if you have none.
        """
        options |= {"label": label, "id": id}
        graph = graph_from_frames(nodes, edges, graphs, features, known, options)
        warn(graph.warnings)
        return cls(**vars(graph))

    @classmethod
    def from_matrices(
        cls,
        adjacency: Any,
        features: Any = None,
        labels: Any = None,
        *,
        ids: Any = None,
        masks: Sequence[Any] | None = None,
        unlabelled: Sequence[Marker] | Marker = (),
        known: Any = None,
        **options: Any,
    ) -> Self:
        """From SciPy or NumPy matrices: adjacency [N, N], features [N, F] and labels [N].

        A label that is None, NaN or among `unlabelled` is unknown. Several labels a node are a
        matrix [N, L] of 0 and 1. `masks` are three boolean arrays that mark the train, validation
        and test nodes. With `known`, the result holds new nodes: the adjacency covers the known
        nodes and then them, and the features only them. `options` are the `prepare` section's
        other keys on labels: `task` and `classes`.
        """
        options |= {"unlabelled": unlabelled}
        graph = graph_from_matrices(adjacency, features, labels, ids, masks, known, options)
        warn(graph.warnings)
        return cls(**vars(graph))

    @classmethod
    def from_networkx(
        cls,
        graph: Any,
        *,
        label: str | list[str] | None = None,
        known: Any = None,
        **options: Any,
    ) -> Self:
        """From a Graph, DiGraph, MultiGraph or MultiDiGraph, with its attributes as columns.

        `label` names the node attribute to predict, and `options` are as for `from_frames`. With
        `known`, the IDs of a trained graph, the result holds the other nodes and their edges.
        """
        made = graph_from_networkx(graph, known, options | {"label": label})
        warn(made.warnings)
        return cls(**vars(made))

    @classmethod
    def from_pyg(cls, data: Any, *, ids: Any = None, known: Any = None, **options: Any) -> Self:
        """From a PyTorch Geometric `Data`: x, edge_index, y, the edges' attributes and the masks.

        `options` are the `prepare` section's keys on labels: `unlabelled`, `task` and `classes`.
        """
        graph = graph_from_pyg(data, ids, options, known)
        warn(graph.warnings)
        return cls(**vars(graph))
