"""The pairs that the models learn from. No pair is described on a graph that holds its own link."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.pairs import pair_keys, random_pairs
from gcnpipe.data.predicted_relation import Rehearsal
from gcnpipe.pairs.graph import PairGraph
from gcnpipe.pairs.reach import Describer, starting_in
from gcnpipe.tasks.links.outcomes import outcomes

REHEARSALS = 10
AHEAD = 1 / 8  # over time, each looks so far ahead of the links that it knows
EARLIER = 0.93  # and knows so many of those that the one before it does
MOST_LINKS = 20_000  # in the table
RANDOM_NEGATIVES, HARD_NEGATIVES = 3, 5  # for each of those; hard ones come from the shortlists
FEWEST_SOURCES = 200  # to draw those from


class Sample(NamedTuple):
    pairs: Array  # [n, 2]
    targets: Array  # [n, 3] as `PairTarget` has them
    columns: Array  # [n, K]


def rehearsals(graph: PairGraph) -> list[Rehearsal]:
    """Splits into message edges, which describe a pair, and supervision links, which are hidden.

    Each hides a tenth of the links. Over time, it hides all that came after some moment.
    """
    relation, edges, found = graph.relation, graph.edges, []
    rows = relation.first_rows(edges)
    if edges.times is None:
        links, turns = relation.links(edges, rows), np.random.default_rng(0).permutation(len(rows))
        places = (
            relation.keys(links).searchsorted(relation.keys(edges.pairs)).clip(max=len(rows) - 1)
        )
        of_edges = np.where(relation.holds(edges), turns[places] % REHEARSALS, -1)
        for turn in range(REHEARSALS):
            staying = edges.take(np.flatnonzero(of_edges != turn))
            found.append((staying, links[turns % REHEARSALS == turn]))
    else:
        known = len(rows) / (1 + AHEAD) * EARLIER ** np.arange(REHEARSALS)
        bounds = np.minimum(np.c_[known, known * (1 + AHEAD)], len(rows) - 1).astype(int)
        for start, end in np.unique(edges.times[rows[bounds]], axis=0)[::-1]:
            before = edges.take(np.flatnonzero(~(edges.times >= start)))
            coming = edges.take(np.flatnonzero((edges.times >= start) & (edges.times <= end)))
            found.append((before, relation.new_links(before, coming, graph.nodes.sets)))
    sets = graph.nodes.sets
    return [Rehearsal(e, links, *relation.sides(e, sets)) for e, links in found if len(links)]


def training_samples(graph: PairGraph) -> Iterator[Sample]:
    left = MOST_LINKS
    for seed, (edges, links, *_) in enumerate(rehearsals(graph)):
        count = min(len(links), left, MOST_LINKS // (1 if edges.times is None else 4))
        if count:
            yield sample(Describer(graph.with_edges(edges)), links, count, seed)
        left -= count


def sample(describer: Describer, hidden: Array, count: int, seed: int) -> Sample:
    """So many of the `hidden` links, among random and hard negatives."""
    graph, rng = describer.graph, np.random.default_rng(seed)
    relation, (sources, targets) = graph.relation, graph.sides
    links = rng.permutation(hidden)[:count]
    if relation.is_mutual:
        links = rng.permuted(links, axis=1)
    drawn = np.sort(rng.permutation(sources)[: max(count, FEWEST_SOURCES)])
    given = np.r_[links, random_pairs(drawn, targets, RANDOM_NEGATIVES * count, rng)]
    order = given[:, 0].argsort(kind="stable")
    given, is_link, hidden_keys = given[order], order < count, relation.keys(hidden)

    parts, rate = [], 0.0
    for reach in describer.reaches(np.union1d(drawn, links[:, 0])):
        shortlist, own = reach.shortlist, starting_in(reach.sources, given)
        rate = rate or min(
            HARD_NEGATIVES * count / len(drawn) / (1 + len(shortlist) / len(reach.sources)), 1
        )
        hard = shortlist[np.isin(shortlist[:, 0], drawn) & (rng.random(len(shortlist)) < rate)]
        pairs = np.r_[given[own], hard]
        is_hard = np.arange(len(pairs)) >= len(given[own])
        wanted = np.r_[is_link[own], np.zeros(len(hard), bool)]
        kept = wanted | (reach.are_open(pairs) & ~np.isin(relation.keys(pairs), hidden_keys))
        # How many non-links there would be if all had this pair's sampling rate.
        listed = np.isin(pair_keys(pairs), pair_keys(shortlist))
        negatives = RANDOM_NEGATIVES * count + listed * rate * len(drawn) * len(targets)
        found = outcomes(wanted, np.log(count / negatives), is_hard)
        parts.append(Sample(pairs[kept], found[kept], reach.columns(pairs[kept])))
    return joined(parts)


def joined(parts: list[Sample]) -> Sample:
    return Sample(*map(np.concatenate, zip(*parts, strict=True)))
