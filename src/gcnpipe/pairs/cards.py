"""The report's cards for links: each node with its suggestions, the best suggestion first."""

import numpy as np
import pyarrow as pa

from gcnpipe.pairs.suggester import Suggester
from gcnpipe.prediction.cards import NEIGHBOURS, Card, Cards, measured_reasons

MOST = 2000


def link_cards(suggester: Suggester, suggestions: pa.Table) -> Cards:
    """`suggestions` are the rows of data/predictions.csv."""
    ranker, links = suggester.latest, suggester.links
    starts = np.flatnonzero(suggestions["rank"].to_numpy() == 1)
    order = np.argsort(-suggestions["score"].to_numpy()[starts], kind="stable")[:MOST]
    best, sizes = suggestions.take(starts[order]), np.diff(starts, append=len(suggestions))[order]
    pairs = np.column_stack(
        [
            suggester.find(best["source"], links.relation.source),
            suggester.find(best["target"], links.relation.target),
        ]
    )
    reasons = measured_reasons(
        ranker.columns(pairs),
        ranker.typical,
        ranker.describer.names,
        list(ranker.model.findings.get("columns", {})),
        lambda rows: ranker.outputs(pairs, rows),
    )
    cards, known = [], ranker.graph.links
    for start, size, node, why in zip(starts[order], sizes, pairs[:, 0], reasons, strict=True):
        own = suggestions.slice(start, size).to_pydict()
        scores = list(map(links.format_value, own["score"]))
        linked = known.indices[known.indptr[node] : known.indptr[node + 1]]
        names = suggester.names(linked[:NEIGHBOURS]).to_pylist()
        offered = [f"{name} ({score})" for name, score in zip(own["target"], scores, strict=True)]
        cards.append(
            Card(
                own["source"][0], own["target"][0], scores[0], "", why, len(linked), names, offered
            )
        )
    relation, sets, ends = links.relation, suggester.node_sets, None
    if sets and relation.source != relation.target:
        ends = sets.schema.node_sets[relation.source], sets.schema.node_sets[relation.target]
    return Cards(len(starts), "score", "score", len(starts), True, cards, ends)
