"""Graphs in NumPy archives. Pickled members are never loaded."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.edges import check_weights
from gcnpipe.inputs.formats import limits
from gcnpipe.inputs.formats.parse_errors import reading
from gcnpipe.inputs.from_arrays import edges_from_adjacency, edges_from_pairs, graph_from_arrays
from gcnpipe.inputs.given_split import MASK_NAMES

_CONVERT = (
    "If you trust its author, convert it: open it with numpy.load(path, allow_pickle=True), take "
    "each matrix with .item().tocsr(), and numpy.savez their parts as adj_data, adj_indices, "
    "adj_indptr, adj_shape, the same for attr_, and labels. docs/input.md has the script."
)


class Arrays:
    """The members of an .npz, or of a folder with one array in each .npy or .npz file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir():
            self._files = {file.stem: file for file in sorted(path.glob("*.np[yz]"))}
            self.names = list(self._files)
        else:
            with zipfile.ZipFile(path) as archive:
                limits.check_members(path, len(archive.namelist()))
                limits.check_zip(path, archive.infolist())
                self.names = [name[:-4] for name in archive.namelist() if name.endswith(".npy")]

    def get(self, *names: str, optional: bool = False) -> Any:
        """The first of `names` that is there, or None. An `optional` one may be a pickle."""
        name = next((name for name in names if name in self.names), None)
        if name is None:
            return None
        if self.path.is_dir():
            return read_matrix(self._files[name])
        with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as member:
            array = _unless_pickled(member)
        if array is None and not optional:
            raise UserError(f"{self.path}: {name!r} is a pickle, which could run code. {_CONVERT}")
        return array

    def sparse(self, *prefixes: str) -> sp.csr_array | None:
        """The matrix whose CSR parts are stored under one of `prefixes`."""
        for prefix in prefixes:
            parts = [self.get(prefix + part) for part in ("data", "indices", "indptr", "shape")]
            if all(part is not None for part in parts):
                return check_indices(sp.csr_array(tuple(parts[:3]), tuple(parts[3])))
        return None


def read_npz(path: Path, params: PrepareParams) -> Graph:
    with reading(path, "NumPy arrays", TypeError):
        arrays = Arrays(path)
        adjacency = _first(arrays.sparse("adj_", "adj_matrix."), arrays.get("adj_matrix"))
        pairs = arrays.get("edges", "edge_index")
        labels = arrays.get("labels", "node_labels", "node_label", "y")
        if labels is None or labels.ndim == 0 or (adjacency is None and pairs is None):
            raise UserError(
                f"{path} holds {', '.join(arrays.names[:20]) or 'no arrays'}. A graph needs "
                "labels, node_labels or y, and edges, edge_index or adj_data with its CSR parts."
            )
        features = _first(
            arrays.sparse("attr_", "attr_matrix."),
            arrays.get("node_features", "attr_matrix", "node_attr", "features", "x"),
        )
        masks = [arrays.get(f"{name}s", name) for name in MASK_NAMES]
        weights = arrays.get("edge_weight", "edge_weights")
        ids, words, classes = (
            _texts(arrays.get(f"{kind}_names", optional=True)) for kind in ("node", "attr", "class")
        )

    where, nodes, weighted = str(path), labels.shape[0], params.weight is not False
    if adjacency is None:
        edges = edges_from_pairs(pairs, nodes, where)
        if weighted and weights is not None:
            if weights.shape != (len(edges.pairs),) or weights.dtype.kind not in "biuf":
                raise UserError(f"{path}: the weights must be one number for each edge.")
            edges = replace(edges, weights=check_weights(weights, where))
    else:
        edges = edges_from_adjacency(adjacency, where, weighted)
        nodes = adjacency.shape[0]
        if nodes != labels.shape[0]:
            raise UserError(f"{path} has {nodes:,} nodes and {labels.shape[0]:,} labels.")
    # In these formats, one whole number for each node is its class.
    numbered = labels.dtype.kind in "iu" and labels.size == nodes
    graph = graph_from_arrays(
        where,
        nodes,
        edges,
        params.replace(task=params.task or "classification") if numbered else params,
        features,
        _named(labels, classes, params),
        ids if len(set(ids)) == len(ids) == nodes else None,
        masks,
    )
    named = graph.features is not None and len(words) == graph.features.shape[1]
    return replace(graph, feature_names=words if named else None)


def read_matrix(path: Path) -> Any:
    """The one array in an .npy or .npz file, or the matrix that scipy.sparse.save_npz wrote."""
    with reading(path, "a NumPy or SciPy matrix", KeyError, TypeError):
        if path.suffix.lower() == ".npy":
            limits.check_size(path, path.stat().st_size)
            with path.open("rb") as file:
                if (array := _unless_pickled(file)) is None:
                    raise UserError(
                        f"{path} is a pickle, which could run code. Save plain numbers."
                    )
            return array
        arrays = Arrays(path)
        if "format" in arrays.names:
            return check_indices(sp.load_npz(path))
        if len(arrays.names) != 1:
            raise UserError(f"{path} holds {len(arrays.names)} arrays. Save one array in it.")
        return arrays.get(arrays.names[0])


def check_indices(matrix: Any) -> Any:
    """SciPy trusts the indices of a compressed matrix, and crashes on bad ones."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _unless_pickled(file: Any) -> Array | None:
    try:
        return np.lib.format.read_array(file, allow_pickle=False)
    except ValueError as error:
        if "allow_pickle" not in str(error):
            raise
        return None


def _first(*choices: Any) -> Any:
    return next((choice for choice in choices if choice is not None), None)


def _texts(names: Array | None) -> list[str]:
    if names is None:
        return []
    texts = np.char.decode(names) if names.dtype.kind == "S" else names.astype(str)
    return np.char.strip(texts.ravel()).tolist()


def _named(labels: Array, classes: list[str], params: PrepareParams) -> Any:
    """Class numbers as the file's class names. Beside those, a negative number names no class."""
    numbered = labels.ndim == 1 and labels.dtype.kind in "iu"
    if not numbered or not labels.max(initial=0) < len(set(classes)) == len(classes):
        return labels
    markers = {str(marker) for marker in params.unlabelled}
    names = ["" if str(number) in markers else name for number, name in enumerate(classes)]
    positions = np.where(labels < 0, len(names), labels.astype(np.int64))
    return pa.array([*names, ""]).take(positions)
