"""Dense and sparse matrices on disk, in files that `scipy.sparse.load_npz` opens."""

from pathlib import Path

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, load_arrays, save_arrays

type Matrix = Array | sp.csr_array  # float32


def save_matrix(path: Path, matrix: Matrix) -> None:
    if isinstance(matrix, np.ndarray):
        # A block matrix of one block costs no indices, and maps back as a plain array.
        kind, data, indices, indptr = b"bsr", matrix[None], np.zeros(1), np.arange(2)
    else:
        matrix.sort_indices()
        kind, data, indices, indptr = b"csr", matrix.data, matrix.indices, matrix.indptr
    save_arrays(
        path,
        format=np.array(kind),
        shape=np.array(matrix.shape, np.int64),
        data=data.astype(np.float32, copy=False),
        indices=indices.astype(np.int32, copy=False),
        indptr=indptr.astype(np.int32, copy=False),
    )


def load_matrix(path: Path) -> Matrix:
    parts = load_arrays(path)
    if parts["format"] == b"bsr":
        return parts["data"][0]
    return sp.csr_array((parts["data"], parts["indices"], parts["indptr"]), tuple(parts["shape"]))


def count_nonzero(block: Matrix) -> int:
    return int(np.count_nonzero(block.data if sp.issparse(block) else block))


def mostly_zeros(*blocks: Matrix) -> bool:
    cells = sum(block.shape[0] * block.shape[1] for block in blocks)
    return 2 * sum(map(count_nonzero, blocks)) < cells


def dense(block: Matrix) -> np.ndarray:
    return block if isinstance(block, np.ndarray) else block.toarray()


def principal_axes(matrix: Matrix, count: int) -> Array:
    """[F, count] the leading right singular vectors, from a random start (Halko et al., 2011)."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], count + 10), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis)).Q
    projected = matrix @ basis
    _, axes = np.linalg.eigh((projected.T @ projected).astype(np.float64))
    return np.ascontiguousarray(basis @ axes[:, ::-1][:, :count], np.float32)


def join(blocks: list[Matrix], *, sparse: bool) -> Matrix:
    """One float32 matrix, whose bytes do not depend on how its blocks were stored."""
    if not sparse:
        whole = np.hstack(list(map(dense, blocks))) if len(blocks) > 1 else dense(blocks[0])
        return whole.astype(np.float32, copy=False)
    # Coordinates, since thousands of one-column CSR blocks would each need a pointer per row.
    matrix = sp.hstack(list(map(sp.coo_array, blocks)), format="csr", dtype=np.float32)
    matrix.eliminate_zeros()
    return matrix
