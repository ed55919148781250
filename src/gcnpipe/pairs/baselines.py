"""Simple rivals for links. Each ranks a hidden link against every candidate, with no shortlist."""

from collections.abc import Callable

import numpy as np

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import dense
from gcnpipe.data.predictions import Predictions
from gcnpipe.pairs.graph import PairGraph
from gcnpipe.tasks.links.target import LINK, NON_LINK, as_outputs

Rival = Callable[[PairGraph, Array], Array]  # [sources, N] scores


def popularity(graph: PairGraph, sources: Array) -> Array:
    return np.tile(graph.popularity.astype(np.float32), (len(sources), 1))


def common_neighbours(graph: PairGraph, sources: Array) -> Array:
    """A user and an item have none, so there it counts the paths user, item, user, item."""
    paths = graph.neighbours[sources] @ graph.neighbours
    return (paths @ graph.links if graph.relation.is_two_sided else paths).toarray()


def feature_similarity(graph: PairGraph, sources: Array) -> Array:
    """The cosine. A user is like the mean of its items."""
    exact = graph.nodes.exact
    own = graph.links[sources] @ exact if graph.relation.is_two_sided else exact[sources]
    return dense(own @ exact.T)


def rivals(graph: PairGraph) -> dict[str, Rival]:
    found = [popularity, common_neighbours]
    if graph.nodes.exact.size:
        found.append(feature_similarity)
    return {rival.__name__: rival for rival in found}


def judge(rival: Rival, graph: PairGraph, part: Examples) -> Predictions:
    """A link takes a random place among the candidates that tie with it."""
    hidden, rng = part.targets[:, LINK], np.random.default_rng(0)
    asked = np.r_[hidden, hidden[:, ::-1]] if graph.relation.is_mutual else hidden
    asked = np.r_[asked, part.targets[:, NON_LINK]]
    ranks, scores = np.empty(len(asked)), np.empty(len(asked))
    for rows in chunks(len(asked), graph.size):
        sources, targets = asked[rows].T
        found, places = rival(graph, sources), np.arange(len(sources))
        own = scores[rows] = found[places, targets]
        found[graph.links[sources].nonzero()] = found[places, sources] = -np.inf
        found[:, np.flatnonzero(~graph.is_candidate)] = -np.inf
        above, level = (
            np.array([np.count_nonzero(compare(*each)) for each in zip(found, own, strict=True)])
            for compare in (np.greater, np.equal)
        )
        ranks[rows] = above + 1 + rng.integers(level.clip(1))
    count = len(hidden)
    both = np.c_[ranks[:count], ranks[-2 * count : -count]]
    return as_outputs(both, scores[:count], scores[-count:], len(graph.sides[0]))
