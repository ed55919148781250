"""What is learnt once from a graph, so that new nodes get the same columns as known ones."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from gcnpipe.context.column_names import OWN, column_names
from gcnpipe.context.params import ContextParams
from gcnpipe.context.paths import across_tables, end_of, path_name
from gcnpipe.context.plan import (
    ESSENTIAL,
    INSIDE,
    OF_WHOLE_GRAPHS,
    SUM_OVER_NODES,
    Aggregate,
    by_worth,
    make_plan,
)
from gcnpipe.context.projection import Projection
from gcnpipe.context.relations import ANY, find_relations
from gcnpipe.context.weisfeiler_lehman import Colours
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array, load_arrays, load_if_any, save_arrays
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.linked import WHOLE_GRAPHS, NodeSets, Schema
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import FEW_FEATURES, typical_weight
from gcnpipe.features.structure import smooth_positions
from gcnpipe.tasks.target import Target

POSITIONS = 16


@dataclass(frozen=True)
class ContextEncoder:
    projections: list[Projection]  # for each set of nodes
    positions: Array  # [N, POSITIONS], or of no width if the plan has no use for them
    plan: list[Aggregate]
    outputs: int  # the target's width
    weight_unit: float
    schema: Schema | None  # of several tables
    edge_columns: list[list[int]]  # those that each relation has; without a schema, all in one list
    colours: Colours | None = None  # of many small graphs

    @classmethod
    def fit(
        cls,
        edges: EdgeList,
        features: Matrix,
        sets: NodeSets | None,
        target: Target,
        params: ContextParams,
        train: Array,
        quick: bool = False,
    ) -> Self:
        """No label is read, only which nodes are to `train` on.

        A `quick` plan holds just what is essential and near.
        """
        size, columns = features.shape[0], edges.columns
        unit = 1.0 if edges.weights is None else typical_weight(edges.weights)
        if sets is None:
            subjects, projections = size, [Projection.fit(features)]
            edge_columns = [[*range(len(edges.column_names))]]
            relations = find_relations(edges, size, len(edges.type_names))
            essential = [each for each in ESSENTIAL if not quick or len(each.path) == 1]
            # Of many features, the extremes and each relation's means cost more than they tell.
            optional = [] if quick else [*by_worth(relations, projections[0].width <= FEW_FEATURES)]
        else:
            members = [sets.of_nodes == number for number in range(len(sets.schema.node_sets))]
            subjects, projections = members[0].sum(), [Projection.fit(features[m]) for m in members]
            edge_columns = [
                [] if columns is None else np.flatnonzero(columns[edges.types == n].any(0)).tolist()
                for n in range(len(sets.schema.relations))
            ]
            found = across_tables(sets.schema, edges, [each.width for each in projections])
            optional = [each for each in found if not quick or len(each.path) <= 2]
            essential = [each for each in optional if each.message == "labels"][:2]
            optional = [each for each in optional if each not in essential]
        schema, none = sets.schema if sets else None, np.zeros((size, 0), np.float32)
        encoder = cls(projections, none, [], target.width, unit, schema, edge_columns)

        if sets and (owners := edges.within_graphs(size)[1]) is not None:
            own, links = encoder.project(features, sets.of_nodes), INSIDE.neighbours(edges, size)
            encoder = replace(encoder, colours=Colours.fit(links, own, owners, train))
            essential, optional = [SUM_OVER_NODES] * target.adds_up + OF_WHOLE_GRAPHS, []

        def width_of(each: Aggregate) -> int:
            wanted = each.evidence in params.evidence and (
                params.positions or each.message != "position"
            )
            return encoder.width_of(each) if wanted else 0

        links_of = cache(lambda relation: relation.count(edges))
        plan = make_plan(essential, optional, width_of, links_of, subjects, target.width)
        if any(aggregate.message == "position" for aggregate in plan):
            links = ANY.neighbours(edges._replace(weights=None), size)
            positions = smooth_positions(links, np.diff(links.indptr), POSITIONS) * np.sqrt(size)
            encoder = replace(encoder, positions=positions.astype(np.float32))
        return replace(encoder, plan=plan)

    def width_of(self, each: Aggregate) -> int:
        if each.statistic == "count" or each.message == "degree":
            return 1
        if each.message == "features":
            return self.projection_at(each).width
        if each.message == "edge columns":
            return len(self.edge_columns_at(each))
        if each.message == "colours":
            return len(self.colours.kept) if self.colours else 0
        return POSITIONS if each.message == "position" else self.outputs + 1

    def projection_at(self, each: Aggregate) -> Projection:
        """Of the nodes at the end of its path."""
        return self.projections[end_of(each.path, self.schema) if self.schema else 0]

    def edge_columns_at(self, each: Aggregate) -> list[int]:
        return self.edge_columns[(each.path[-1].type or 0) if self.schema else 0]

    def project(self, features: Matrix, sets: Array) -> Array:
        """[n, K] each node's own columns, from the first on. `sets` are these nodes' sets."""
        if self.schema is None:
            return self.projections[0].apply(features)
        own = np.zeros((len(sets), max(each.width for each in self.projections)), np.float32)
        for number, projection in enumerate(self.projections):
            own[sets == number, : projection.width] = projection.apply(features[sets == number])
        return own

    def describe(
        self, columns: Array, features: list[str], edges: EdgeList, target: Target
    ) -> Context:
        """The table of these `columns`, given the features' names."""
        names = self.projections[0].names(features)
        own = label_free = len(names)
        relations = [OWN] * own
        for each in self.plan:
            things = {
                "features": self.projection_at(each).names(features),
                "degree": ["degree"],
                "colours": self.colours.names() if self.colours else [],
                "position": [f"position {axis}" for axis in range(POSITIONS)],
                "edge columns": [edges.column_names[n] for n in self.edge_columns_at(each)],
            }.get(each.message, target.output_names)
            relation = each.path[0].name(edges.type_names)
            path = path_name(each.path, self.schema) if self.schema else None
            if self.schema == WHOLE_GRAPHS:
                path = "nodes" if len(each.path) == 1 else "nodes' neighbours"
                things = [thing.removeprefix("nodes.") for thing in things]
            added = column_names(each, relation, path, things)
            names += added
            relations += [path or f"{relation or 'all'} edges"] * len(added)
            label_free += 0 if each.evidence == "labels" else len(added)
        patterns = sum(self.width_of(each) for each in self.plan if each.message == "colours")
        return Context(columns, names, relations, own, label_free, patterns=patterns)

    def save(self, folder: Path) -> None:
        plain = [self.plan, self.outputs, self.weight_unit, self.schema, self.edge_columns]
        write_json(folder / "plan.json", msgspec.to_builtins(plain))
        arrays = {
            f"{name}_{number}": array
            for number, projection in enumerate(self.projections)
            for name, array in vars(projection).items()
        }
        save_arrays(folder / "encoder.npz", positions=self.positions, **arrays)
        save_arrays(folder / "colours.npz", **vars(self.colours) if self.colours else {})

    @classmethod
    def load(cls, folder: Path) -> Self:
        form = tuple[list[Aggregate], int, float, Schema | None, list[list[int]]]
        plain, arrays = read_json(folder / "plan.json"), load_arrays(folder / "encoder.npz")
        projections = [
            Projection(arrays[f"kept_{number}"], arrays[f"components_{number}"])
            for number in range(len(arrays) // 2)
        ]
        encoder = cls(projections, arrays["positions"], *msgspec.convert(plain, form))
        colours = load_if_any(folder / "colours.npz")
        return replace(encoder, colours=Colours(**colours)) if colours else encoder
