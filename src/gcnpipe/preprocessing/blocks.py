"""Blocks of features, side by side: sparse when mostly zeros, else dense."""

import numpy as np
import scipy.sparse as sp

from gcnpipe.core.matrices import Matrix


def count_nonzero(block: Matrix) -> int:
    return int(np.count_nonzero(block.data if sp.issparse(block) else block))


def mostly_zeros(*blocks: Matrix) -> bool:
    cells = sum(block.shape[0] * block.shape[1] for block in blocks)
    return 2 * sum(map(count_nonzero, blocks)) < cells


def dense(block: Matrix) -> np.ndarray:
    return block if isinstance(block, np.ndarray) else block.toarray()


def join(blocks: list[Matrix], *, sparse: bool) -> Matrix:
    """One float32 matrix, whose bytes do not depend on how its blocks were stored."""
    if not sparse:
        whole = np.hstack(list(map(dense, blocks))) if len(blocks) > 1 else dense(blocks[0])
        return whole.astype(np.float32, copy=False)
    # Coordinates, since thousands of one-column CSR blocks would each need a pointer per row.
    matrix = sp.hstack(list(map(sp.coo_array, blocks)), format="csr", dtype=np.float32)
    matrix.eliminate_zeros()
    return matrix
