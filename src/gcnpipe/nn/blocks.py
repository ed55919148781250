"""One hop of message passing: the rows of Â that some nodes need, and the forms layers read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnpipe.data.adjacency import Adjacency
from gcnpipe.data.arrays import Array
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.kernels.sparse import Sparse, row_selector


class Hop(NamedTuple):
    """What a layer may read besides its input H."""

    blocks: list[Block]  # as many as the layer has `hops`, the outermost first
    initial: Tensor | None = None  # H₀ at the targets, for layers that return to it
    masks: DropoutMasks | None = None  # None outside training

    @property
    def block(self) -> Block:
        return self.blocks[0]

    def target_rows(self, h: Tensor) -> Tensor:
        for block in self.blocks:
            h = block.target_rows(h)
        return h


@dataclass(eq=False)
class Block:
    """Carries features from `sources` to `targets`. Every matrix here is [targets, sources]."""

    graph: Adjacency
    targets: Array  # node numbers, ascending
    sources: Array  # the targets and their neighbours, ascending
    rows: sp.csr_array  # of Â
    device: torch.device
    direction: int = 0
    reverse: Block | None = None  # in a directed graph, the same hop over outgoing edges
    precomputed: Tensor | None = None  # Â X [targets, features]

    @classmethod
    def around(
        cls, graph: Adjacency, targets: Array, device: torch.device, round_up_from: float = 1.0
    ) -> Block:
        """The hop that ends at `targets`. If it reaches this share of the nodes, it takes all."""
        rows = [graph.rows(targets, direction) for direction in range(graph.directions)]
        reached = np.zeros(graph.size, bool)
        for matrix in rows:
            reached[matrix.indices] = True
        sources = np.flatnonzero(reached)
        if len(sources) >= round_up_from * graph.size:
            sources = np.arange(graph.size)
        else:  # number the columns by their place among the sources
            place = np.empty(graph.size, np.int32)
            place[sources] = np.arange(len(sources))
            shape = (len(targets), len(sources))
            rows = [sp.csr_array((m.data, place.take(m.indices), m.indptr), shape) for m in rows]
        reverse = cls(graph, targets, sources, rows[1], device, 1) if len(rows) > 1 else None
        return cls(graph, targets, sources, rows[0], device, 0, reverse)

    @classmethod
    def without_edges(cls, graph: Adjacency, nodes: Array, device: torch.device) -> Block:
        """A hop that reads no neighbour, as its Â X will be precomputed."""
        block = cls(graph, nodes, nodes, sp.csr_array((len(nodes), len(nodes))), device)
        return replace(block, reverse=replace(block, direction=1) if graph.directions > 1 else None)

    @property
    def directions(self) -> list[Block]:
        return [self, self.reverse] if self.reverse else [self]

    def with_precomputed(self, products: Sequence[Tensor]) -> Block:
        """A copy that holds Â X, given for each direction."""
        reverse = self.reverse and replace(self.reverse, precomputed=products[1])
        return replace(self, precomputed=products[0], reverse=reverse)

    def propagate(self, h: Tensor) -> Tensor:
        """Â H, or in a directed graph its mean over the two directions."""
        incoming = self.adjacency @ h
        return incoming.lerp(self.reverse.adjacency @ h, 0.5) if self.reverse else incoming

    def target_rows(self, h: Tensor) -> Tensor:
        """[targets, width] out of `h` [sources, width]."""
        return h if len(self.targets) == len(self.sources) else self._selection @ h

    @cached_property
    def adjacency(self) -> Sparse:
        """Â."""
        matrix, graph = Sparse.from_scipy(self.rows, self.device), self.graph
        whole = self.rows is graph.matrix  # never so in a directed graph, which stacks two
        return matrix.symmetric() if whole and graph.form == "symmetric" else matrix

    @cached_property
    def looped(self) -> Sparse:
        """A + I = D̃^1/2 Â D̃^1/2. Only Â is stored, as a large graph has no room for both."""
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

    @cached_property
    def _selection(self) -> Sparse:
        return row_selector(self.sources.searchsorted(self.targets), len(self.sources), self.device)

    @property
    def _links(self) -> Tensor:
        """The values of A, with zeros in place of the self loops."""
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


def blocks_around(
    graph: Adjacency, nodes: Array, hops: int, device: torch.device, round_up_from: float = 1.0
) -> list[Block]:
    """Walk outward from `nodes`. The outermost block comes first, as the model meets it first."""
    blocks: list[Block] = []
    for _ in range(hops):
        if blocks and len(blocks[0].sources) == len(blocks[0].targets):  # no node is left to reach
            blocks.insert(0, blocks[0])
        else:
            blocks.insert(0, Block.around(graph, nodes, device, round_up_from))
        nodes = blocks[0].sources
    return blocks
