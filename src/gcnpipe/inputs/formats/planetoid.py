"""The Planetoid files, ind.NAME.x and so on, with their public split (Yang et al., 2016).

They are pickles. Every class that they name is replaced by an inert record, so none can run code.
"""

import io
import pickle
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.npz import check_indices
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.from_arrays import edges_from_pairs, graph_from_arrays

UNLABELLED = -1
VALIDATION_NODES = 500  # they follow the training nodes
_RECORDED = ("csr_matrix", "csr_array", "_reconstruct", "_frombuffer", "ndarray", "dtype", "list")


class _Record:
    """Stands in for a pickled object, and keeps what it would have been built from."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if name == "defaultdict":
            return lambda *_: {}
        if name in ("encode", "bytes"):  # how protocol 2 spells bytes
            return lambda text="", *_: text
        if name in _RECORDED:
            return type(name, (_Record,), {})  # a class of its own, as a pickle may alter it
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which could run code")


def planetoid_prefixes(path: Path) -> list[Path]:
    """The data sets in a folder, or the one that a prefix or any one of its files names."""
    if path.is_dir():
        return [file.with_suffix("") for file in sorted(path.glob("ind.*.allx"))]
    name = path.name.removeprefix("ind.").removesuffix(".index")
    stems = (name, name.rpartition(".")[0])
    prefixes = [path.parent / f"ind.{stem}" for stem in stems]
    named = path.name.startswith("ind.") or not path.exists()
    return [prefix for prefix in prefixes if named and Path(f"{prefix}.allx").is_file()][:1]


def read_planetoid(path: Path, params: PrepareParams) -> Graph:
    prefix, *others = planetoid_prefixes(path)
    if others:
        raise UserError(f"{path} holds several graphs. Name one, such as {prefix} or {others[0]}.")
    allx, tx = (_load(prefix, part, _matrix) for part in ("allx", "tx"))
    y, ally, ty = (_load(prefix, part, _classes) for part in ("y", "ally", "ty"))
    pairs = _load(prefix, "graph", _pairs)
    with reading(index := Path(f"{prefix}.test.index"), "node numbers", OverflowError):
        lines = limits.read_bytes(index, limits.MAX_DOCUMENT_BYTES).split()
        test = np.array(lines).astype(np.int64)

    first = len(ally)
    agree = (allx.shape[0], tx.shape) == (first, (len(ty), allx.shape[1]))
    agree &= len(test) == len(np.unique(test)) == len(ty) > 0
    if not agree or test.min() < first or test.max() > max(pairs.max(initial=0), first + len(ty)):
        raise UserError(f"The files {prefix}.* do not belong together. Get them again.")

    # Test rows are in the order of the index. Its gaps are nodes with no features and no label.
    nodes = int(test.max()) + 1
    limits.check_size(index, nodes)
    rows = np.full(nodes, first + len(test))
    rows[:first], rows[test] = np.arange(first), first + np.arange(len(test))
    features = sp.vstack([allx, tx, sp.csr_array((1, tx.shape[1]))], "csr")[rows]
    labels = np.r_[ally, ty, UNLABELLED][rows]
    number = np.arange(nodes)
    validation = (len(y) <= number) & (number < min(first, len(y) + VALIDATION_NODES))
    masks = [number < len(y), validation, np.isin(number, test)]
    edges = edges_from_pairs(pairs, nodes, f"{prefix}.graph")
    known = pa.array(labels, mask=labels == UNLABELLED)
    params = params.replace(task=params.task or "classification")
    return graph_from_arrays(str(prefix), nodes, edges, params, features, known, None, masks)


def _load(prefix: Path, part: str, convert: Any) -> Any:
    path = Path(f"{prefix}.{part}")
    with reading(path, "a Planetoid file", AttributeError, LookupError, OverflowError, TypeError):
        content = limits.read_bytes(path, limits.MAX_DOCUMENT_BYTES)
        return convert(_Unpickler(io.BytesIO(content), encoding="latin1").load())


def _array(record: _Record) -> Array:
    if type(record).__name__ == "_frombuffer":  # protocol 5
        content, dtype, shape, order = record.arguments[:4]
    else:
        _, shape, dtype, fortran, content = record.state
        order = "F" if fortran else "C"
    kind = np.dtype(dtype.state[1] + dtype.arguments[0])  # byte order, then a code such as f4
    content = content.encode("latin1") if isinstance(content, str) else content
    return np.frombuffer(content, kind).reshape(shape, order=order)


def _matrix(record: _Record) -> sp.csr_array:
    parts = tuple(_array(record.state[part]) for part in ("data", "indices", "indptr"))
    return check_indices(sp.csr_array(parts, record.state["_shape"]))


def _classes(record: _Record) -> Array:
    one_hot = _array(record)
    return np.where(one_hot.any(1), one_hot.argmax(1), UNLABELLED)


def _pairs(neighbours: dict[int, list[int]]) -> Array:
    sources = np.repeat(np.fromiter(neighbours, np.int64), list(map(len, neighbours.values())))
    return np.stack([sources, np.fromiter(chain(*neighbours.values()), np.int64)], 1)
