"""What is learnt once from a graph, so that new nodes get the same columns as known ones."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from gcnpipe.context.names import OWN, column_names
from gcnpipe.context.params import ContextParams
from gcnpipe.context.plan import ESSENTIAL, NARROW, Aggregate, Message, by_worth, make_plan
from gcnpipe.context.projection import Projection
from gcnpipe.context.relations import ANY, find_relations
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import Array, load_arrays, save_arrays
from gcnpipe.data.context import Context
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import typical_weight
from gcnpipe.features.structure import smooth_positions
from gcnpipe.tasks.target import Target

POSITIONS = 16


@dataclass(frozen=True)
class ContextEncoder:
    projection: Projection
    plan: list[Aggregate]
    widths: list[int]  # of each aggregate
    weight_unit: float
    positions: Array  # [N, POSITIONS], or of no width if the plan has no use for them

    @classmethod
    def fit(
        cls,
        edges: EdgeList,
        features: Matrix,
        target: Target,
        params: ContextParams,
        quick: bool = False,
    ) -> Self:
        """No label is read. A `quick` plan holds just the essential aggregates over one hop."""
        size, projection = features.shape[0], Projection.fit(features)
        own = len(projection.kept) + projection.components.shape[1]
        widths: dict[Message, int] = {
            "features": own,
            "degree": 1,
            "position": POSITIONS,
            "edge columns": len(edges.column_names),
            "labels": target.width + 1,
            "propagated labels": target.width + 1,
        }

        def width_of(each: Aggregate) -> int:
            if each.evidence not in params.evidence or (quick and len(each.path) > 1):
                return 0
            return 1 if each.statistic == "count" else widths[each.message]

        optional = by_worth(find_relations(edges, size, len(edges.type_names)), own <= NARROW)
        links_of = cache(lambda relation: relation.count(edges))
        plan = make_plan(
            ESSENTIAL, [] if quick else optional, width_of, links_of, size, target.width
        )
        positions = np.zeros((size, 0), np.float32)
        if any(aggregate.message == "position" for aggregate in plan):
            links = ANY.neighbours(edges._replace(weights=None), size)
            positions = smooth_positions(links, np.diff(links.indptr), POSITIONS) * np.sqrt(size)
        unit = 1.0 if edges.weights is None else typical_weight(edges.weights)
        return cls(projection, plan, [*map(width_of, plan)], unit, positions.astype(np.float32))

    def describe(
        self, columns: Array, features: list[str], edges: EdgeList, target: Target
    ) -> Context:
        """The table of these `columns`, given the features' names."""
        own = self.projection.names(features)
        things = {
            "degree": ["degree"],
            "position": [f"position {axis}" for axis in range(self.positions.shape[1])],
            "edge columns": list(edges.column_names),
        }
        names, relations, label_free = list(own), [OWN] * len(own), len(own)
        for each in self.plan:
            relation, labelled = each.path[0].name(edges.type_names), each.evidence == "labels"
            aggregated = target.output_names if labelled else things.get(each.message, own)
            added = column_names(each, relation, aggregated)
            names += added
            relations += [f"{relation or 'all'} edges"] * len(added)
            label_free += 0 if labelled else len(added)
        return Context(columns, names, relations, len(own), label_free)

    def save(self, folder: Path) -> None:
        write_json(
            folder / "plan.json", msgspec.to_builtins([self.plan, self.widths, self.weight_unit])
        )
        save_arrays(folder / "encoder.npz", positions=self.positions, **vars(self.projection))

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / "plan.json")
        learnt = msgspec.convert(stored, tuple[list[Aggregate], list[int], float])
        arrays = load_arrays(folder / "encoder.npz")
        positions = arrays.pop("positions")
        return cls(Projection(**arrays), *learnt, positions)
