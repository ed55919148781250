"""Why a pair got its score: take each likely cause away, and score the pair again."""

from dataclasses import replace

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.pairs.ranker import Ranker
from gcnpipe.prediction.explain import Cause, Explanation
from gcnpipe.tasks.links.target import Links
from gcnpipe.tasks.presentation import Followed

CUT_EDGES = 2e6  # each neighbour that is tried means building the graph again
MOST_CUT = 12


def explain_pair(ranker: Ranker, links: Links, source: int, target: int) -> Explanation:
    """As if the two were not linked yet. A feature's number is that of a column of the context."""
    pair, graph = np.array([[source, target]]), ranker.graph
    existing = graph.relation.rows_of(pair, graph.edges)
    ranker = _without(ranker, existing)
    graph, row = ranker.graph, ranker.columns(pair)
    value = float(links.probability(ranker.outputs(pair, row))[0])

    # Those of the target's neighbours through which most leads to it from the source.
    around, own = (graph.neighbours[[node]] for node in (target, source))
    near = (own + own @ graph.steps["random"].matrix).toarray()[0, around.indices]
    near[around.indices == source] = 0
    order = np.argsort(-near / graph.degrees[around.indices], kind="stable")[: np.sum(near > 0)]
    neighbours, tried = [], int(np.clip(CUT_EDGES / len(graph.edges.pairs), 2, MOST_CUT))
    for other in around.indices[order[:tried]]:
        between = np.flatnonzero(np.isin(graph.edges.pairs, [other, target]).all(1))
        cut = links.probability(_without(ranker, between).score(pair))
        neighbours.append(Cause(int(other), float(cut[0])))

    rows = np.where(np.eye(row.size, dtype=bool), ranker.typical, row)
    changed = links.probability(ranker.outputs(pair.repeat(len(rows), 0), rows)).tolist()
    features = [Cause(*each) for each in enumerate(changed)] if ranker.model.members else []

    for causes in neighbours, features:
        causes.sort(key=lambda cause: cause.without)
    claim = "exists. If it were hidden, it would be scored" if len(existing) else "is scored"
    followed = Followed(0, claim, noticeable=value / 10)
    return Explanation(
        target, followed, value, len(order), neighbours, features, "Paths, by way of"
    )


def _without(ranker: Ranker, rows: Array) -> Ranker:
    return replace(ranker, graph=ranker.graph.with_edges(ranker.graph.edges.without(rows)))
