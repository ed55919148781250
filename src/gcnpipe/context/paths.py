"""The aggregates of a graph of several tables: along paths such as author → paper → venue."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gcnpipe.context.aggregate import Statistic
from gcnpipe.context.plan import Aggregate, Message
from gcnpipe.context.relations import Relation
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.linked import Schema
from gcnpipe.data.normalize import FEW_FEATURES

LONGEST = 4  # hops: from a subject to a table two links away, and back to other subjects
MOST_PATHS = 60  # of each length, spread evenly over the tables

MetaPath = tuple[Relation, ...]


class PathStep(NamedTuple):
    relation: Relation
    start: int  # a set of nodes
    end: int
    single: bool  # does it lead every node to at most one other?


def end_of(path: MetaPath, schema: Schema) -> int:
    """The set of nodes that a path leads to."""
    link = schema.relations[path[-1].type or 0]
    return link.source if path[-1].direction == "in" else link.target


def path_name(path: MetaPath, schema: Schema) -> str:
    """The sets on the way. Where two relations join the same sets, the relation is named too."""
    words = []
    for relation in path:
        link = schema.relations[relation.type or 0]
        word = schema.node_sets[end_of((relation,), schema)]
        rivals = [{each.source, each.target} for each in schema.relations]
        if link.source == link.target:
            word += f" by {relation.name(tuple(each.name for each in schema.relations))}"
        elif rivals.count({link.source, link.target}) > 1:
            word += f" by {link.name}"
        words.append(word)
    return " → ".join(words)


def across_tables(schema: Schema, edges: EdgeList, own: list[int]) -> Iterator[Aggregate]:
    """The most telling first. `own` is each set's number of projected features."""
    steps = [
        step for number in range(len(schema.relations)) for step in _steps(schema, number, edges)
    ]
    walks: list[tuple[PathStep, ...]] = [()]
    by_length = []
    for _ in range(LONGEST):
        walks = [(*walk, step) for walk in walks for step in steps if _follows(walk, step)]
        by_length.append(walks := walks[:: 1 + len(walks) // MOST_PATHS])
    near, middle, far = by_length[0] + by_length[1], by_length[2], by_length[3]

    def along(
        chosen: list[tuple[PathStep, ...]], message: Message, *statistics: Statistic
    ) -> Iterator[Aggregate]:
        for walk in chosen:
            if message != "labels" or walk[-1].end == 0:
                path = tuple(step.relation for step in walk)
                wanted = [s for s in statistics if s == "mean" or not walk[-1].single]
                yield from (Aggregate(message, statistic, path) for statistic in wanted)

    def narrow(
        chosen: list[tuple[PathStep, ...]], wanted: bool = True
    ) -> list[tuple[PathStep, ...]]:
        return [walk for walk in chosen if (own[walk[-1].end] <= FEW_FEATURES) == wanted]

    yield from along(near, "nothing", "count")
    yield from along(near, "labels", "mean")
    yield from along(near, "edge columns", "mean")
    yield from along(narrow(near) + narrow(near, False), "features", "mean")
    yield from along(middle + far, "labels", "mean")
    yield from along(near, "edge rows", "count")
    yield from along(near, "edge columns", "max", "min", "sum")
    yield from along(middle, "nothing", "count")
    yield from along(narrow(by_length[0]), "features", "max", "min")
    yield from along(narrow(middle) + narrow(middle, False) + narrow(far), "features", "mean")


def _steps(schema: Schema, number: int, edges: EdgeList) -> list[PathStep]:
    link, pairs = schema.relations[number], edges.pairs[edges.types == number]
    if not len(pairs):
        return []
    forward, back = (bool(np.bincount(ends).max() == 1) for ends in pairs.T)
    return [
        PathStep(Relation("out", number), link.source, link.target, forward),
        PathStep(Relation("in", number), link.target, link.source, back),
    ]


def _follows(walk: tuple[PathStep, ...], step: PathStep) -> bool:
    """It must start where the walk ends, and do more than return to the node before."""
    if not walk:
        return step.start == 0
    last = walk[-1]
    turns_back = step.relation.type == last.relation.type and step.relation != last.relation
    return step.start == last.end and not (turns_back and step.single)
