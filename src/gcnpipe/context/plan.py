"""Which aggregates to compute: the most telling first, for as long as they stay affordable."""

from collections.abc import Callable, Iterable, Iterator
from typing import Literal

import msgspec

from gcnpipe.context.aggregate import Statistic
from gcnpipe.context.params import Evidence
from gcnpipe.context.relations import ANY, Relation

# What the nodes or edges at the end of a path hand over.
Message = Literal[
    "nothing",
    "features",
    "degree",
    "position",
    "colours",
    "edge rows",
    "edge columns",
    "labels",
    "propagated labels",
]
EVIDENCE: dict[Message, Evidence] = {
    "nothing": "structure",
    "features": "features",
    "degree": "structure",
    "position": "structure",
    "colours": "structure",
    "edge rows": "edges",
    "edge columns": "edges",
    "labels": "labels",
    "propagated labels": "labels",
}

# Of the known labels: a node never hears those of its own fold from beyond one hop. Otherwise the
# members would learn to copy a node's own label, and fail on nodes that have none.
FOLDS = 10
LABEL_STEPS = 6
MOST_CELLS = 4e8  # of the whole table, which then takes 1.6 GB
# The limits below spare the essential aggregates.
MOST_COLUMNS = 400
MOST_WEIGHTS = 1e9  # nodes x columns x outputs, which the members' time follows
MOST_WORK = 6e9  # additions in sparse products, which take a few seconds
_PASSES: dict[Message, int] = {"position": 64, "propagated labels": LABEL_STEPS}  # over the edges
_BUILDING = 100  # a relation's matrix costs about as much as so many columns


class Aggregate(msgspec.Struct, frozen=True):
    """The statistic is taken over the path's last hop, and its mean over the hops before."""

    message: Message
    statistic: Statistic = "mean"  # of labels, the mean is each one's share
    path: tuple[Relation, ...] = (ANY,)

    @property
    def evidence(self) -> Evidence:
        return EVIDENCE[self.message]

    @property
    def matrices(self) -> list[tuple[Relation, bool]]:
        """Each hop's relation, and whether it leads to edge rows and not to nodes."""
        *first, last = self.path
        return [*((relation, False) for relation in first), (last, self.evidence == "edges")]

    @property
    def echoes(self) -> bool:
        """Could a node's own label come back to it?"""
        return self.message == "propagated labels" or (
            self.message == "labels" and len(self.path) > 1
        )


def make_plan(
    essential: list[Aggregate],
    optional: Iterable[Aggregate],
    width_of: Callable[[Aggregate], int],
    links_of: Callable[[Relation], int],
    nodes: int,
    outputs: int,
) -> list[Aggregate]:
    """From sizes alone, so that every machine makes the same one. Label columns come last."""
    plan: list[Aggregate] = []
    room, work = MOST_CELLS // nodes, MOST_WORK
    for each in essential:
        if 0 < width_of(each) <= room:
            plan.append(each)
            room -= width_of(each)
    room = min(room, MOST_COLUMNS, max(MOST_WEIGHTS // (nodes * outputs), 32))
    for each in optional:
        passes = _PASSES.get(each.message, 1) * (FOLDS + 1 if each.echoes else 1)
        built = {matrix for planned in plan for matrix in planned.matrices}
        cost = sum(map(links_of, each.path)) * width_of(each) * passes
        cost += sum(links_of(relation) for relation, _ in set(each.matrices) - built) * _BUILDING
        if 0 < width_of(each) <= room and cost <= work:
            plan.append(each)
            room, work = room - width_of(each), work - cost
    return sorted(plan, key=lambda each: each.evidence == "labels")


ESSENTIAL = [
    Aggregate("nothing", "count"),
    Aggregate("labels"),
    Aggregate("labels", path=(ANY, ANY)),
    Aggregate("features"),
]


GRAPH_NODES, INSIDE = Relation("in", 1), Relation("any", 0)  # as `WHOLE_GRAPHS` numbers them
OF_WHOLE_GRAPHS = [
    Aggregate("nothing", "count", (GRAPH_NODES,)),
    Aggregate("nothing", "count", (GRAPH_NODES, INSIDE)),
    *(Aggregate("features", s, (GRAPH_NODES,)) for s in ("mean", "sum", "max", "min")),
    Aggregate("features", "mean", (GRAPH_NODES, INSIDE)),
    Aggregate("edge columns", "mean", (GRAPH_NODES, INSIDE)),
    Aggregate("colours", "sum", (GRAPH_NODES,)),
]
SUM_OVER_NODES = Aggregate("features", "plain sum", (GRAPH_NODES,))  # as a molecule's mass is


def by_worth(relations: list[Relation], narrow: bool) -> Iterator[Aggregate]:
    """The optional aggregates of a graph with one kind of node."""
    paths = [(relation,) for relation in relations]
    yield Aggregate("edge columns")
    for path in paths[1:]:
        yield Aggregate("nothing", "count", path)
        yield Aggregate("labels", path=path)
        yield Aggregate("edge columns", path=path)
    yield Aggregate("propagated labels")
    yield Aggregate("features", path=(ANY, ANY))
    yield from (Aggregate("degree", statistic) for statistic in ("mean", "max", "min"))
    for path in paths:
        yield Aggregate("edge rows", "count", path)
        yield from (Aggregate("edge columns", s, path) for s in ("max", "min", "sum"))
    yield Aggregate("position")
    if narrow:
        yield from (Aggregate("features", path=path) for path in paths[1:])
        yield from (Aggregate("features", statistic) for statistic in ("max", "min"))
