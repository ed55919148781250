"""Turn a graph's features into one matrix, and new nodes' features into more rows of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from gcnpipe.core.errors import UserError, some
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import load_arrays, save_arrays
from gcnpipe.data.graph import Graph
from gcnpipe.data.matrices import Matrix, join, mostly_zeros
from gcnpipe.features.columns.column import Column, Columns
from gcnpipe.features.columns.kinds import FITS, AnyEncoder
from gcnpipe.features.columns.sentences import Embedding
from gcnpipe.features.columns.vectors import Vector
from gcnpipe.features.structure import Structure

FORMAT = 1


@dataclass(frozen=True)
class Encoders:
    """The features matrix comes first, then the columns. With neither, the structure serves."""

    matrix: Vector | None
    columns: dict[str, AnyEncoder]
    sparse: bool
    structure: Structure | None = None
    tables: dict[str, int] = field(default_factory=dict)  # among several, each column's set
    times: list[str] = field(default_factory=list)  # columns that served the split, not the model

    @property
    def needs_no_rows(self) -> bool:
        """Is a node nothing but its edges?"""
        return bool(self.structure or not self.names)

    @classmethod
    def fit(
        cls,
        graph: Graph,
        table: Columns,
        kinds: Mapping[str, str],
        text_model: str | None = None,
        positions: bool = True,
    ) -> tuple[Self, Matrix]:
        """The encoders and the graph's own features [N, F]. No label is read."""
        matrix = (
            None if graph.features is None else Vector.learn(graph.features, graph.feature_names)
        )
        fits = FITS | {"text": lambda _: Embedding.fit(text_model)} if text_model else FITS
        used = {name: kind for name, kind in kinds.items() if kind not in ("ignore", "time")}
        columns = {name: fits[kind](table.all[name]) for name, kind in used.items()}
        tables = {name: table.all[name].table for name in columns if graph.linked}
        times = [name for name, kind in kinds.items() if kind == "time"]
        blocks = cls(matrix, columns, sparse=False)._blocks(graph, table)
        if not any(map(_varies, blocks)):
            if graph.params.is_about_links:  # the structure would tell of the hidden ones
                return cls(None, {}, False, times=times), np.empty((len(graph), 0), np.float32)
            structure, features = Structure.fit(graph.edges, len(graph), positions)
            return cls(None, {}, sparse=False, structure=structure, times=times), features
        sparse = mostly_zeros(*blocks)
        return cls(matrix, columns, sparse, None, tables, times), join(blocks, sparse=sparse)

    def transform(self, new: Graph) -> Matrix:
        """Features [n, F] of new or changed rows. Those that the edges give are `structure`'s."""
        if new.features is not None and self.matrix is None:
            raise UserError("The model learnt from no features matrix. Leave out the new nodes'.")
        if not (len(new) and self.names):
            empty = np.empty((len(new), len(self.names)), np.float32)
            return sp.csr_array(empty) if self.sparse else empty
        return join(self._blocks(new, Columns(new)), sparse=self.sparse)

    @property
    def names(self) -> list[str]:
        """A readable name for each feature."""
        if self.structure:
            return self.structure.names()
        names = self.matrix.names("feature") if self.matrix else []
        return names + [n for name, encoder in self.columns.items() for n in encoder.names(name)]

    @property
    def kinds(self) -> dict[str, Any]:
        """As in `prepare.columns`, for the columns whose cells must stay as they are typed."""
        tags = {name: encoder.__struct_config__.tag for name, encoder in self.columns.items()}
        return {name: tag for name, tag in tags.items() if tag in ("category", "text")}

    def save(self, folder: Path) -> None:
        learnt = {name: value for name, value in vars(self).items() if name != "structure"}
        write_json(folder / "encoders.json", {"format": FORMAT} | msgspec.to_builtins(learnt))
        save_arrays(folder / "encoders.npz", **vars(self.structure) if self.structure else {})

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = read_json(folder / "encoders.json")
        if saved.get("format") != FORMAT:
            raise UserError(
                f"{folder / 'encoders.json'} has format {saved.get('format')}, but this gcnpipe "
                f"reads format {FORMAT}. Train the model again."
            )
        matrix = msgspec.convert(saved["matrix"], Vector | None, str_keys=True)
        columns = msgspec.convert(saved["columns"], dict[str, AnyEncoder], str_keys=True)
        arrays = load_arrays(folder / "encoders.npz")
        structure = Structure(*(arrays[f.name] for f in fields(Structure))) if arrays else None
        tables, times = saved.get("tables", {}), saved.get("times", [])
        return cls(matrix, columns, saved["sparse"], structure, tables, times)

    def _blocks(self, graph: Graph, table: Columns) -> list[Matrix]:
        blocks = [self.matrix.apply(_matrix(graph, self.matrix))] if self.matrix else []
        present = set(np.unique(graph.sets).tolist())
        for name, encoder in self.columns.items():
            if name in self.tables and self.tables[name] not in present:
                blocks.append(
                    sp.coo_array((len(graph), len(encoder.names(name))), dtype=np.float32)
                )
                continue
            column = table.get(name)
            if column is None and graph.edge_only == len(graph):  # no node has a row
                column = Column(name, pa.nulls(len(graph), pa.string()), graph.ids)
            if column is None:
                raise UserError(
                    f"The new nodes have no column {name!r}, which the model learnt from. "
                    "Add it; its cells may be blank."
                )
            blocks.append(column.placed(encoder.transform(column), len(graph)))
        return blocks


def _matrix(graph: Graph, learnt: Vector) -> Matrix:
    """The graph's matrix, with the columns that the model knows."""
    matrix, width, names = graph.features, learnt.width, graph.feature_names
    if matrix is not None and names and learnt.words and names != learnt.words:
        places = {name: place for place, name in enumerate(names)}
        if absent := [word for word in learnt.words if word not in places]:
            raise UserError(f"The new nodes lack the features {some(absent)}. Add them.")
        return matrix[:, [places[word] for word in learnt.words]]
    if matrix is not None and matrix.shape[1] == width:
        return matrix
    if graph.indexed:
        matrix = sp.csr_array(matrix, copy=True)
        matrix.resize(len(graph), width)  # drops unseen indices, like unseen words
        return matrix
    raise UserError(
        f"The model learnt from a matrix of {width} features, but the new nodes bring "
        f"{'none' if matrix is None else matrix.shape[1]}. Give theirs in the same form, "
        "with --features or features=."
    )


def _varies(block: Matrix) -> bool:
    """Does it tell any two nodes apart?"""
    return bool(block.size and (block.max(axis=0) - block.min(axis=0)).sum())
