"""Choose the links to hide from training, and every edge that would give one away."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import PART_NAMES, Examples, Split
from gcnpipe.data.graph import Graph
from gcnpipe.data.pairs import random_pairs
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.data.times import Times
from gcnpipe.tasks.splits import SplitParams, choose_cutoffs, id_hashes, parts_by_time

# Links in a held-out part: enough to place a score within 1.4 points, or on a large graph 3.
MOST_JUDGED, FEWEST_JUDGED = 5000, 1000
JUDGED_PAIRS = 3e8  # the baselines rank each of them against every node
FEWEST_TO_TRAIN = 10
NO_TIMES = "The links have no times. Leave out --time, or name a column of theirs."
_ODD = np.uint64(0x9E3779B97F4A7C15)  # to stir two hashes into one


@dataclass(frozen=True)
class LinkPool:
    relation: PredictedRelation
    edges: EdgeList  # under a split by time, those before the test period
    later: EdgeList | None
    ids: pa.Array
    sets: Array  # [N] of the nodes of `edges`
    given: Array | None  # [1, E] the input's own parts
    times: Times | None  # the nodes'

    @property
    def most_judged(self) -> int:
        return int(np.clip(JUDGED_PAIRS / len(self.sets), FEWEST_JUDGED, MOST_JUDGED))


def split_links(pool: LinkPool, params: SplitParams) -> tuple[Split, Array]:
    """The parts, and the rows of `edges` that training may not see.

    Only held-out links get outputs, so the validation links are numbered first and the test links
    next. The training links' numbers lie far beyond, whatever the count of test links.
    """
    if params.strategy not in STRATEGIES:
        raise UserError(f"split.strategy must be {' or '.join(STRATEGIES)} for links.")
    (train, validation, test), hidden = STRATEGIES[params.strategy](pool, params)
    for name, links in zip(PART_NAMES, (train, validation, test), strict=True):
        if len(links) < (FEWEST_TO_TRAIN if name == "train" else 2):
            time = params.strategy == "time"
            raise UserError(
                f"The {params.strategy} split leaves {len(links)} links in its {name} part, which "
                "is too few. "
                + ("Move split.validation_from or split.test_from." if time else "Give more edges.")
            )

    relation, edges = pool.relation, pool.edges
    # The validation non-links are drawn with no knowledge of the test links.
    taken = edges.pairs[relation.holds(edges)] if pool.times else np.r_[train, validation]
    rivals = _non_links(pool, edges.without(hidden), taken, len(validation), [params.seed, 1])
    everything = edges.followed_by(pool.later) if pool.later else edges
    taken = np.r_[everything.pairs[relation.holds(everything)], rivals]
    test_rivals = _non_links(pool, edges, taken, len(test), [params.seed, 2])

    ends = np.cumsum([0, len(validation), len(test)])
    split: Split = {
        "train": Examples(np.arange(len(train)) + 2**30, train),
        "validation": Examples(np.arange(*ends[:2]), np.c_[validation, rivals]),
        "test": Examples(np.arange(*ends[1:]), np.c_[test, test_rivals]),
    }
    return split, hidden


def link_cutoffs(
    relation: PredictedRelation, graph: Graph, made: Array, times: Times, options: dict[str, Any]
) -> dict[str, Any]:
    """Those that give the split's fractions of the links, by when each was first `made`."""
    made = np.where(np.isfinite(made), made, np.nan)
    types = graph.linked.edge_sets if graph.linked else None
    rows = relation.first_rows(EdgeList(graph.edges, types=types, times=made))
    if np.isnan(made[rows]).all():
        raise UserError(NO_TIMES)
    return choose_cutoffs(times._replace(values=made), rows, options)


def _at_random(pool: LinkPool, params: SplitParams) -> tuple[list[Array], Array]:
    """By a hash of each link's IDs, so that new rows move few links to another part."""
    relation = pool.relation
    links = relation.links(pool.edges, relation.first_rows(pool.edges))
    hashes = id_hashes(pool.ids, params.seed)[links]
    one, other = (np.sort(hashes, 1) if relation.is_mutual else hashes).T
    links = links[np.argsort((one * _ODD ^ other) * _ODD, kind="stable")]
    shares = 1 - params.train_fraction - params.validation_fraction, params.validation_fraction
    sizes = [min(round(share * len(links)), pool.most_judged) for share in shares]
    test, validation, train = np.split(links, np.cumsum(sizes))
    return [train, validation, test], relation.rows_of(np.r_[validation, test], pool.edges)


def _as_given(pool: LinkPool, params: SplitParams) -> tuple[list[Array], Array]:
    """A link that is listed in several parts belongs to the last. One in none is trained on."""
    if pool.given is None:
        raise UserError(
            "split.strategy is given, but the edges hold no split. Name its column with --split."
        )
    relation, edges = pool.relation, pool.edges
    links = relation.links(edges, relation.first_rows(edges))
    listed = [edges.pairs[relation.holds(edges) & (pool.given[0] == part)] for part in (1, 2)]
    in_validation, in_test = (np.isin(relation.keys(links), relation.keys(x)) for x in listed)
    if not in_validation.any():
        rest = np.flatnonzero(~in_test)
        count = min(round(params.validation_fraction * len(rest)), pool.most_judged)
        in_validation[np.random.default_rng(params.seed).choice(rest, count, replace=False)] = True
    held_out = in_validation | in_test
    parts = [links[~held_out], links[in_validation & ~in_test], links[in_test]]
    return parts, relation.rows_of(links[held_out], edges)


def _by_time(pool: LinkPool, params: SplitParams) -> tuple[list[Array], Array]:
    """A link counts in the period of its first edge, if both nodes had an edge before that."""
    relation, edges = pool.relation, pool.edges
    assert pool.times and pool.later
    if edges.times is None:
        raise UserError(NO_TIMES)
    hidden = np.flatnonzero(parts_by_time(pool.times._replace(values=edges.times), params)[0] > 0)
    earlier = edges.without(hidden)
    parts = [relation.links(earlier, relation.first_rows(earlier))]
    for known, new in (earlier, edges.take(hidden)), (edges, pool.later):
        links = relation.new_links(known, new, pool.sets)
        chosen = np.random.default_rng(params.seed).permutation(len(links))[: pool.most_judged]
        parts.append(links[np.sort(chosen)])
    return parts, hidden


STRATEGIES = {"fractions": _at_random, "given": _as_given, "time": _by_time}


def _non_links(pool: LinkPool, known: EdgeList, taken: Array, count: int, seed: list[int]) -> Array:
    """[count, 2] pairs drawn at random from those that are not `taken`."""
    relation, rng = pool.relation, np.random.default_rng(seed)
    pairs = random_pairs(*relation.sides(known, pool.sets), 20 * count + 1000, rng)
    pairs = pairs[np.sort(np.unique(relation.keys(pairs), return_index=True)[1])]
    pairs = pairs[
        (pairs[:, 0] != pairs[:, 1]) & ~np.isin(relation.keys(pairs), relation.keys(taken))
    ]
    if not len(pairs):
        raise UserError("Nearly every pair of nodes is linked, so there is no link to predict.")
    return np.resize(pairs, (count, 2)).astype(np.int32)
