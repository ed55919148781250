"""The relations of one graph as sparse matrices, each built when it is first needed."""

from typing import Self

import numpy as np
import scipy.sparse as sp

from gcnpipe.context.relations import Relation
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList

FEW = 0.05  # of the nodes; building only their rows then saves time


class RelationMatrices:
    def __init__(
        self, edges: EdgeList, size: int, weight_unit: float, rows: Array | None = None
    ) -> None:
        """Given some `rows` of the edges, the matrices hold only those."""
        self.edges, self.size, self.weight_unit, self.rows = edges, size, weight_unit, rows
        self._matrices: dict[tuple[Relation, bool], sp.csr_array] = {}

    def matrix(self, relation: Relation, of_edges: bool = False) -> sp.csr_array:
        """[N, N] from each node to its neighbours or, `of_edges`, [N, E] to its edge rows."""
        if (relation, of_edges) not in self._matrices:
            edges = self.edges if self.rows is None else self.edges.take(self.rows)
            if not of_edges:
                built = relation.neighbours(edges, self.size, self.weight_unit)
            else:
                built = relation.edge_rows(edges, self.size)
                if self.rows is not None:
                    parts = built.data, self.rows[built.indices], built.indptr
                    built = sp.csr_array(parts, (self.size, len(self.edges.pairs)))
            self._matrices[relation, of_edges] = built
        return self._matrices[relation, of_edges]

    def around(self, nodes: Array) -> Self:
        """Matrices that are right in the rows of these nodes, if in no others."""
        if len(nodes) > FEW * self.size:
            return self
        chosen = np.zeros(self.size, bool)
        chosen[nodes] = True
        rows = np.flatnonzero(np.logical_or(*chosen[self.edges.pairs].T))
        return type(self)(self.edges, self.size, self.weight_unit, rows)


def reached(links: sp.csr_array) -> Array:
    """The columns that hold an entry."""
    found = np.zeros(links.shape[1], bool)
    found[links.indices] = True
    return np.flatnonzero(found)
