"""The batch for nodes that arrive after training.

A few hops from them reach much of a graph, so the outermost hop is most of the work. For a GCN it
is Â X W, of which new links change little: it is remembered for the known graph, and amended.
"""

import threading
from functools import partial

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcnpipe.data.arrays import Array
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs
from gcnpipe.models.gnn import Ensemble
from gcnpipe.nn.batch import CPU, Batch, blocks_around, features_on
from gcnpipe.nn.blocks import Block
from gcnpipe.nn.kernels.products import Features, chain, times
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.prediction.edited import EditedAdjacency

MOST_REMEMBERED = 2**26  # floats; on a larger graph, new nodes reach too little of it to repay them

_SPARE = 4096  # rows; a call that needs more makes room
_spare_rows = threading.Lock()


class Arrivals:
    def __init__(self, inputs: Inputs, ensemble: Ensemble) -> None:
        self.inputs, self.model = inputs, ensemble.runs[0]
        width = self.model.params.hidden if self.model.layers else self.model.classes
        floats = inputs.adjacency.matrix.shape[0] * width * len(ensemble.runs)
        self._amendable = self.model.opens_with_gcn and floats <= MOST_REMEMBERED
        self._tables: dict[Tensor, Tensor] = {}  # for each W, the known Â X W and some spare rows

    def __getstate__(self) -> dict[str, object]:
        """Processes would share the tables' memory, and overwrite each other's spare rows."""
        return vars(self) | {"_tables": {}}

    def batch(self, graph: EditedAdjacency, theirs: Matrix, remember: bool) -> Batch:
        """For the nodes that `graph` adds to the known ones, whose features are `theirs`."""
        nodes, amended = np.arange(graph.known.size, graph.size), remember and self._amendable
        blocks = blocks_around(graph, nodes, self.model.hops - amended, CPU)
        sources = blocks[0].sources if blocks else nodes
        if amended:
            blocks.insert(0, self._outermost(graph, sources))
            sources = blocks[0].sources
        if isinstance(theirs, np.ndarray):
            features = self.inputs.features.take(sources, 0, mode="clip")
            features[-len(nodes) :] = theirs
        else:
            features = sp.vstack([self.inputs.features[sources[: -len(nodes)]], theirs])
        return Batch(sources, features_on(features, CPU), blocks)

    def _outermost(self, graph: EditedAdjacency, targets: Array) -> Block:
        sources = graph.touched
        if self.model.params.skip:  # only that reads a node whose links are as they were
            sources = np.append(targets, np.setdiff1d(sources, targets, assume_unique=True))
            sources.sort(kind="stable")
        shortcuts = [
            partial(
                self._amend, Sparse.from_scipy(graph.amendment(targets, sources, way), CPU), way
            )
            for way in range(graph.directions)
        ]
        return Block.precomputed(graph, targets, sources, CPU, shortcuts)

    def _amend(self, amendment: Sparse, direction: int, h: Features, weight: Tensor) -> Tensor:
        """Â H W. With H W written below the known product, one sparse product does it all."""
        known, end = self.inputs.adjacency, amendment.shape[1]
        with _spare_rows, torch.inference_mode(False), torch.no_grad():  # the table outlives both
            if weight not in self._tables:
                rows = sp.csr_array(known.rows(np.arange(known.size), direction))
                rows.resize(known.size + _SPARE, known.size)
                matrices = Sparse.from_scipy(rows, CPU), features_on(self.inputs.features, CPU)
                self._tables[weight] = chain(*matrices, weight)
            table = self._tables[weight]
            if len(table) < end:
                table.resize_(end + h.shape[0], table.shape[1])
            table[known.size : end] = times(h, weight)
            return amendment @ table[:end]
