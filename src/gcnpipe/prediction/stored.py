"""A trained model with all that it takes to read new rows and to answer in the user's terms."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

import numpy as np
import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array, save_arrays
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples, load_known
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, load_file_order, load_ids, save_file_order, save_ids
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.params import fold
from gcnpipe.data.update import Update
from gcnpipe.features.columns.column import Columns
from gcnpipe.features.columns.numbers import refuse_doubtful_points
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.encoders import Encoders
from gcnpipe.features.prepared import Prepared
from gcnpipe.features.update_encoding import encode_update
from gcnpipe.models.blend import Blend
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import save_target


class OnGraph(Protocol):
    @property
    def model(self) -> Blend: ...

    @property
    def inputs(self) -> Inputs: ...


@dataclass(frozen=True)
class Stored[T: OnGraph]:
    trained: T  # on the graph that training saw
    later: Update | None  # under a split by time, the rest of the data
    target: Target  # calibrated
    encoders: Encoders
    edge_encoders: EdgeEncoders
    ids: pa.Array  # [N] of all the data, as are the next two
    known: Examples
    file_order: Array  # the node number of each of the data's rows
    types: Types
    node_sets: NodeSets | None

    @classmethod
    def of(cls, prepared: Prepared, trained: T, target: Target) -> Self:
        ids, order = prepared.graph.ids, prepared.file_order
        return cls(
            trained,
            prepared.later,
            target,
            prepared.encoders,
            prepared.edge_encoders,
            ids,
            prepared.labelled.examples,
            np.arange(len(ids)) if order is None else order,
            prepared.types,
            prepared.sets,
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        """From a project's data/ folder, or one that an estimator's `save` wrote."""
        prepared, split = folder / layout.PREPARED.name, folder / layout.SPLIT.name
        ids, known = load_ids(prepared), load_known(prepared, split)
        trained, target = cls._load_trained(folder, known)
        return cls(
            trained,
            Update.load(prepared / layout.LATER.name),
            target,
            Encoders.load(prepared),
            EdgeEncoders.load(prepared),
            ids,
            known,
            load_file_order(prepared, len(ids)),
            Types.load(prepared),
            NodeSets.load(prepared),
        )

    def save(self, folder: Path) -> None:
        prepared = folder / layout.PREPARED.name
        save_ids(prepared, self.ids)
        self.known.save(prepared, "labels")
        for part in self.types, self.encoders, self.edge_encoders:
            part.save(prepared)
        for name in "node_sets.npz", "file_order.npz", f"{layout.LATER.name}/nodes.npz":
            save_arrays(prepared / name)  # empty, so that nothing is left of an earlier model's
        if self.node_sets:
            self.node_sets.save(prepared)
        if self.later:
            self.later.save(prepared / layout.LATER.name)
            save_file_order(prepared, self.file_order)
        self.trained.inputs.save(folder / layout.NORMALIZED.name)
        self.trained.model.save(folder)
        save_target(folder / layout.CALIBRATION.name, self.target)
        self._save_trained(folder)

    @classmethod
    def _load_trained(cls, folder: Path, known: Examples) -> tuple[T, Target]:
        raise NotImplementedError

    def _save_trained(self, folder: Path) -> None:
        """What `trained` needs besides its model and inputs."""
        raise NotImplementedError

    @property
    def edges(self) -> EdgeList:
        """Of all the data."""
        raise NotImplementedError

    def encode(self, new: Graph) -> Update:
        if self.node_sets and not new.linked:
            raise UserError(
                "The model has several kinds of node or edge. Build the new rows with "
                "tables=estimator.tables_ beside known=."
            )
        if self.types.decimal == ",":
            refuse_doubtful_points(Columns(new), self.encoders.columns)
        return encode_update(new, self.encoders, self.edge_encoders, self.edges)

    def warnings(self, new: Graph) -> list[str]:
        """A line for what the new rows bring that the model cannot use."""
        used = set(map(fold, [*self.encoders.columns, *self.encoders.times, new.params.id or ""]))
        unused = [name for name in Columns(new).all if fold(name) not in used]
        if new.weights is not None and not self.trained.inputs.weighted:
            unused.append("the edges' weights")
        line = f"Columns left out, as the model did not learn from them: {some(unused)}"
        lines = [line] if unused else []
        brought = Columns(new, of_edges=True)
        lacking = [name for name in self.edge_encoders.used if not brought.get(name)]
        if new.linked:  # only the tables that came can lack a column
            came = [new.linked.schema.relations[n].name for n in np.unique(new.linked.edge_sets)]
            lacking = [name for name in lacking if name.startswith(tuple(f"{t}." for t in came))]
        if self.trained.model.members and lacking and len(new.edges):
            lines.append(
                f"Edge columns taken as blank, as the new edges lack them: {some(lacking)}"
            )
        return lines
