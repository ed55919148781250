"""One hop of message passing: the rows of Â that some nodes need, and the forms layers read."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.arrays import Array
from gcnpipe.nn.kernels.products import Features, chain
from gcnpipe.nn.kernels.sparse import Sparse, picker

Shortcut = Callable[[Features, Tensor], Tensor]  # Â H W, given H and W


@dataclass(eq=False)
class Block:
    """Carries features from `sources` to `targets`. Every matrix here is [targets, sources]."""

    graph: Adjacency
    targets: Array  # node numbers
    sources: Array  # the targets and their neighbours
    rows: sp.csr_array
    device: torch.device
    direction: int = 0
    reverse: Block | None = None  # in a directed graph, the same hop over outgoing edges
    shortcut: Shortcut | None = None

    @classmethod
    def around(
        cls,
        graph: Adjacency,
        targets: Array,
        device: torch.device,
        most: float = 1.0,
        key: Array | None = None,
    ) -> Block:
        """The hop that ends at `targets`. Past the share `most`, every node counts as a source.

        Sources are ascending. With a `key` [N], they are sorted by it, and `most` does not apply.
        """
        rows = [graph.rows(targets, direction) for direction in range(graph.directions)]
        reached = np.zeros(graph.size, bool)
        for matrix in rows:
            reached[matrix.indices] = True
        sources = np.flatnonzero(reached)
        if key is not None:
            closed = len(sources) == len(targets)  # `own` then takes the two to be in one order
            sources = targets if closed else sources[key[sources].argsort(kind="stable")]
        elif len(sources) >= most * graph.size:
            sources = np.arange(graph.size)
        if key is not None or len(sources) < graph.size:
            place = np.empty(graph.size, np.int32)
            place[sources] = np.arange(len(sources))
            shape = (len(targets), len(sources))
            rows = [sp.csr_array((m.data, place.take(m.indices), m.indptr), shape) for m in rows]
        reverse = cls(graph, targets, sources, rows[1], device, 1) if len(rows) > 1 else None
        return cls(graph, targets, sources, rows[0], device, 0, reverse)

    @classmethod
    def precomputed(
        cls,
        graph: Adjacency,
        targets: Array,
        sources: Array,
        device: torch.device,
        shortcuts: Sequence[Shortcut],
    ) -> Block:
        """A GCN's first hop with no rows of Â, as each direction has a quicker way to Â X W.

        It serves `convolve`, and `own` if the sources include the targets, but has no matrices.
        """
        hop = graph, targets, sources, sp.csr_array((0, 1)), device
        reverse = cls(*hop, 1, None, shortcuts[1]) if len(shortcuts) > 1 else None
        return cls(*hop, 0, reverse, shortcuts[0])

    def convolve(self, h: Features, weight: Tensor) -> Tensor:
        """Â H W."""
        return self.shortcut(h, weight) if self.shortcut else chain(self.adjacency, h, weight)

    @cached_property
    def adjacency(self) -> Sparse:
        """Â."""
        matrix, graph = Sparse.from_scipy(self.rows, self.device), self.graph
        whole = self.rows is graph.matrix  # never so in a directed graph, which stacks two
        return matrix.symmetric() if whole and graph.form == "symmetric" else matrix

    @cached_property
    def looped(self) -> Sparse:
        """A + I."""
        left, right = self.graph.scales(self.targets, self.sources, self.direction)
        return self._scaled(self.adjacency.values, 1 / left, 1 / right)

    @cached_property
    def mean(self) -> Sparse:
        """D^-1 A: the weighted mean of the neighbours, the node itself left out."""
        return self._scaled(self._links, self._inverse_degrees[0], np.ones(len(self.sources)))

    @cached_property
    def laplacian(self) -> Sparse:
        """-D^-1/2 A D^-1/2: the Laplacian, shifted to have eigenvalues in [-1, 1]."""
        left, right = self._inverse_degrees
        return self._scaled(-self._links, np.sqrt(left), np.sqrt(right))

    def own(self, h: Tensor) -> Tensor:
        """The targets' rows, of features `h` that have one row per source."""
        return h if len(self.targets) == len(self.sources) else self._selection @ h

    @cached_property
    def _selection(self) -> Sparse:
        order = self.sources.argsort(kind="stable")
        places = order[self.sources[order].searchsorted(self.targets)]
        return picker(places, len(self.sources), self.device)

    @property
    def _links(self) -> Tensor:
        at = self.adjacency.pattern
        itself = self._selection.pattern.columns.index_select(0, at.rows)
        return self.looped.values * (at.columns != itself)

    @property
    def _inverse_degrees(self) -> list[Array]:
        degrees = self.graph.degrees
        both = degrees[self.direction, self.targets], degrees[-1 - self.direction, self.sources]
        return [np.divide(1, d - 1, where=d > 1, out=np.zeros_like(d)) for d in both]

    def _scaled(self, values: Tensor, left: Array, right: Array) -> Sparse:
        at = self.adjacency.pattern
        for factors, index in (left, at.rows), (right, at.columns):
            values = values * torch.from_numpy(factors).to(values).index_select(0, index)
        return Sparse(at, values)
