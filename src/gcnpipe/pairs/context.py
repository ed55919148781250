"""All that training knows of the links: the edges that it may see, and the table of pairs."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.pairs.graph import Nodes, PairGraph
from gcnpipe.pairs.profiles import Profiles
from gcnpipe.pairs.reach import Describer, evidence_of
from gcnpipe.pairs.samples import REHEARSALS, Sample, joined, rehearsals, sample, training_samples
from gcnpipe.tasks.links.outcomes import PairTarget
from gcnpipe.tasks.links.target import LINK
from gcnpipe.tasks.problem import Problem

SOURCE_COUNTS = "source's degree", "source's links out"


@dataclass(frozen=True)
class PairContext:
    graph: PairGraph
    table: Sample  # the training pairs, and then the validation pairs
    names: list[str]  # of its columns
    train: int  # how many the training pairs are

    @classmethod
    def fit(
        cls,
        relation: PredictedRelation,
        edges: EdgeList,
        features: Matrix,
        names: list[str],
        sets: Array,
        validation: Examples,
    ) -> Self:
        """`edges` are those that training may see."""
        graph = PairGraph(relation, edges, Nodes(sets, features, names, Profiles.fit(features)))
        if not (parts := list(training_samples(graph))):
            raise UserError(
                "No new link between known nodes falls in the training period. Move "
                "split.validation_from later, or split at random with --ignore on the time column."
            )
        describer, links = Describer(graph), validation.targets[:, LINK]
        table = joined([*parts, sample(describer, links, len(links), REHEARSALS)])
        return cls(graph, table, describer.names, sum(len(part.pairs) for part in parts))

    def problem(self, inputs: Inputs) -> Problem:
        table, names = self.table, self.names
        context = Context(table.columns, names, list(map(evidence_of, names)), 0, len(names))
        # Where each user lists at most so many items, a full list means that none is hidden. That
        # must not upset the order of the user's suggestions.
        context = replace(context, additive=[names.index(n) for n in SOURCE_COUNTS if n in names])
        inputs = replace(
            inputs.with_identities(self.graph.size), context=context, pairs=table.pairs
        )
        rows = Examples(np.arange(len(table.pairs)), table.targets)
        parts = rows[: self.train], rows[self.train :]
        return Problem(inputs, *parts, PairTarget(), rehearsals(self.graph))

    def save(self, folder: Path) -> None:
        self.graph.edges.save(folder)
        self.graph.nodes.profiles.save(folder)
        save_arrays(folder / "pairs.npz", **self.table._asdict())
        write_json(folder / "pairs.json", [self.names, self.train])

    @classmethod
    def load(cls, data: Path, relation: PredictedRelation) -> Self:
        """From a project's data/ folder. It reads no file that holds a test link."""
        folder = data / layout.CONTEXT.name
        graph = PairGraph(relation, EdgeList.load(folder), Nodes.load(data))
        names, train = read_json(folder / "pairs.json")
        return cls(graph, Sample(**load_arrays(folder / "pairs.npz")), names, train)
