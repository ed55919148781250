"""Which aggregates to compute: the most telling first, for as long as they stay affordable."""

from collections.abc import Iterator, Mapping
from typing import Literal

import msgspec

from gcnpipe.context.aggregate import Statistic
from gcnpipe.context.params import Evidence
from gcnpipe.context.relations import Relation

# What a neighbour or an edge hands over. Those from afar have been averaged over hops before.
Message = Literal[
    "nothing",
    "features",
    "features from afar",
    "degree",
    "position",
    "edge rows",
    "edge columns",
    "labels",
    "labels two hops away",
    "labels from afar",
]
EVIDENCE: dict[Message, Evidence] = {
    "nothing": "structure",
    "features": "features",
    "features from afar": "features",
    "degree": "structure",
    "position": "structure",
    "edge rows": "edges",
    "edge columns": "edges",
    "labels": "labels",
    "labels two hops away": "labels",
    "labels from afar": "labels",
}

FOLDS = 10  # of the known labels: a node never hears those of its own fold from beyond one hop
LABEL_STEPS = 6
MOST_COLUMNS = 400
NARROW = 48  # features; of more, the extremes and each relation's means cost more than they tell
MOST_CELLS = 4e8  # of the whole table, which then takes 1.6 GB
MOST_WORK = 6e9  # additions in sparse products, which take a few seconds
_PASSES: dict[Message, int] = {  # over the edges, for each column
    "features from afar": 2,
    "position": 64,
    "labels two hops away": FOLDS + 2,
    "labels from afar": (FOLDS + 1) * LABEL_STEPS,
}
_BUILDING = 16  # a relation's matrix costs about as much as so many columns


class Aggregate(msgspec.Struct, frozen=True):
    statistic: Statistic
    message: Message
    relation: Relation = Relation()

    @property
    def evidence(self) -> Evidence:
        return EVIDENCE[self.message]


def make_plan(
    relations: list[Relation],
    widths: Mapping[Message, int],
    evidence: list[Evidence],
    nodes: int,
    edges: int,
) -> list[Aggregate]:
    """From sizes alone, so that every machine makes the same one. Label columns come last."""
    plan: list[Aggregate] = []
    columns, work = min(MOST_COLUMNS, MOST_CELLS // nodes), 0.0
    for rank, aggregate in enumerate(_by_worth(relations, widths["features"] <= NARROW)):
        width = 1 if aggregate.statistic == "count" else widths[aggregate.message]
        cost = 2 * edges * width * _PASSES.get(aggregate.message, 1)
        cost += 2 * edges * _BUILDING * all(a.relation != aggregate.relation for a in plan)
        affordable = work + cost <= MOST_WORK or rank < 3  # the first three are always worth it
        if aggregate.evidence in evidence and 0 < width <= columns and affordable:
            plan.append(aggregate)
            columns, work = columns - width, work + cost
    return sorted(plan, key=lambda aggregate: aggregate.evidence == "labels")


def _by_worth(relations: list[Relation], narrow: bool) -> Iterator[Aggregate]:
    yield Aggregate("count", "nothing")
    yield Aggregate("share", "labels")
    yield Aggregate("mean", "features")
    yield Aggregate("mean", "edge columns")
    for relation in relations[1:]:
        yield Aggregate("count", "nothing", relation)
        yield Aggregate("share", "labels", relation)
        yield Aggregate("mean", "edge columns", relation)
    yield Aggregate("share", "labels two hops away")
    yield Aggregate("share", "labels from afar")
    yield Aggregate("mean", "features from afar")
    yield from (Aggregate(statistic, "degree") for statistic in ("mean", "max", "min"))
    for relation in relations:
        yield Aggregate("count", "edge rows", relation)
        yield from (Aggregate(s, "edge columns", relation) for s in ("max", "min", "sum"))
    yield Aggregate("mean", "position")
    if narrow:
        yield from (Aggregate("mean", "features", relation) for relation in relations[1:])
        yield from (Aggregate(statistic, "features") for statistic in ("max", "min"))
