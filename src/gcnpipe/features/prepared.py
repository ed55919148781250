"""A graph after the prepare stage: its labels, its encoded features, and how it was read."""

from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from gcnpipe.core import layout
from gcnpipe.core.files import write_json
from gcnpipe.data.arrays import Array, save_arrays
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.graph import Graph
from gcnpipe.data.ids import Types, save_file_order, save_ids
from gcnpipe.data.linked import NodeSets
from gcnpipe.data.matrices import Matrix, save_matrix
from gcnpipe.data.params import PrepareParams
from gcnpipe.data.times import Times
from gcnpipe.data.update import Update
from gcnpipe.features.columns.words import Text
from gcnpipe.features.edge_encoders import EdgeEncoders
from gcnpipe.features.edge_features import relation_hints
from gcnpipe.features.encoders import Encoders
from gcnpipe.features.text.store import SUGGESTED
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.task import Task
from gcnpipe.tasks.units import unit_of


@dataclass(frozen=True)
class Prepared:
    """Under a split by time, `features` and `edges` are only of the earlier graph."""

    graph: Graph
    labelled: Labelled
    features: Matrix  # [N, F]
    encoders: Encoders
    edges: EdgeList
    edge_encoders: EdgeEncoders
    params: PrepareParams  # with every guess written in
    notes: list[str]  # what was chosen for the columns, as lines to print
    warnings: list[str]  # which were left out unasked, and why
    trained_sets: NodeSets | None = None  # of the nodes that have `features`
    later: Update | None = None  # the rest of the graph
    times: Times | None = None
    file_order: Array | None = None  # [N] each row's node number, where that is not its place

    @property
    def sets(self) -> NodeSets | None:
        return NodeSets.of(self.graph.linked) if self.graph.linked else None

    @property
    def task(self) -> Task:
        sets, target = self.trained_sets, self.labelled.target
        subjects = int(np.count_nonzero(sets.of_nodes == 0)) if sets else None
        return Task(msgspec.structs.replace(target, subjects=subjects), unit_of(self.graph))

    @property
    def parts(self) -> Array | None:
        """The input's own splits."""
        return self.labelled.edge_parts if self.task.unit.is_pair else self.graph.parts

    @property
    def types(self) -> Types:
        params, links, linked = self.params, self.task.links, self.graph.linked
        ends = [params.edge_from or "", params.edge_to or ""] if links else None
        if links and linked:
            table = params.tables.get(linked.schema.relations[links.relation.table or 0].name)
            ends = list(table.links or []) if table else None
        types = self.graph.id_type, self.labelled.label_type
        decimal = labels.decimal if (labels := self.graph.label_columns) else None
        return Types(*types, params.as_dict()["tables"], ends, params.unlabelled, decimal)

    def lines(self) -> list[str]:
        """How the files were read, and all that was left out of them."""
        notes = self.graph.notes + self.labelled.notes + self.notes
        return notes + self.graph.warnings + self.labelled.warnings + self.warnings

    def hints(self) -> list[str]:
        """Options that the data suggests."""
        has_words = any(isinstance(encoder, Text) for encoder in self.encoders.columns.values())
        hint = f"Text is read as a bag of words. For its meaning, try --text-model {SUGGESTED}"
        hints, links = [hint] * has_words, self.task.links
        if links and not links.relation.marked:
            hints += relation_hints(self.graph, self.params, links.relation.table or 0)
        return hints

    def save(self, folder: Path) -> None:
        """Of these files only labels.npz says which node has which label."""
        graph = self.graph
        save_ids(folder, graph.ids)
        self.types.save(folder)
        self.edges.save(folder)
        self.edge_encoders.save(folder)
        parts = {} if self.parts is None else {"parts": self.parts}
        save_arrays(folder / "given_split.npz", **parts)
        self.labelled.examples.save(folder, "labels")
        save_matrix(folder / "features.npz", self.features)
        self.task.save(folder)
        write_json(folder / "feature_names.json", self.encoders.names)
        self.encoders.save(folder)
        for name in "times.npz", f"{layout.TRAINED_SETS.name}/node_sets.npz":
            save_arrays(folder / name)  # stages depend on these, even if there is nothing in them
        if self.trained_sets:
            self.trained_sets.save(folder / layout.TRAINED_SETS.name)
        for extra in filter(None, [self.sets, self.times]):
            extra.save(folder)
        if self.later and self.file_order is not None:
            self.later.save(folder / layout.LATER.name)
            save_file_order(folder, self.file_order)
