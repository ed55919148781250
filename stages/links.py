"""The stages that differ when links are predicted. Each is called by the stage of its name."""

import numpy as np
lazy import pyarrow as pa

from gcnpipe.core import layout
from gcnpipe.core.files import read_json, write_json
from gcnpipe.data.arrays import load_arrays
from gcnpipe.data.edge_list import EdgeList, load_hidden_edges, save_hidden_edges
from gcnpipe.data.examples import Examples, load_split, save_split
from gcnpipe.data.ids import load_ids
from gcnpipe.data.linked import NodeSets, sets_of
from gcnpipe.data.matrices import load_matrix
from gcnpipe.data.times import Times
from gcnpipe.data.update import Update
from gcnpipe.tasks.links.splits import LinkPool, split_links
from gcnpipe.tasks.links.target import Links
from gcnpipe.tasks.splits import SplitParams
lazy from gcnpipe.pairs import steps as link_steps
lazy from gcnpipe.pairs.cards import link_cards
lazy from gcnpipe.pairs.context import PairContext
lazy from gcnpipe.pairs.ranker import Ranker
lazy from gcnpipe.pairs.suggester import Suggester, best_overall
lazy from gcnpipe.prediction.output import write_embeddings, write_predictions


def split(links: Links) -> None:
    edges, later = EdgeList.load(layout.PREPARED), Update.load(layout.LATER)
    ids, times = load_ids(layout.PREPARED), Times.load(layout.PREPARED)
    sets = sets_of(NodeSets.load(layout.PREPARED), len(ids) - (len(later.ids) if later else 0))
    given = load_arrays(layout.PREPARED / "given_split.npz").get("parts")
    pool = LinkPool(links.relation, edges, later.edges if later else None, ids, sets, given, times)

    parts, hidden_edges = split_links(pool, SplitParams.load())

    save_split(layout.SPLIT, parts)
    save_hidden_edges(layout.SPLIT, hidden_edges)


def context(links: Links) -> None:
    edges = EdgeList.load(layout.PREPARED).without(load_hidden_edges(layout.SPLIT))
    features = load_matrix(layout.PREPARED / "features.npz")
    names = read_json(layout.PREPARED / "feature_names.json")
    sets = sets_of(NodeSets.load(layout.TRAINED_SETS), features.shape[0])
    validation = Examples.load(layout.SPLIT, "validation")

    PairContext.fit(links.relation, edges, features, names, sets, validation).save(layout.CONTEXT)


def advance(links: Links) -> None:
    trained, test = Ranker.load(layout.DATA, links.relation), Examples.load(layout.SPLIT, "test")

    link_steps.advance(trained, test).save(layout.LATER_SCORES)


def baselines(links: Links) -> None:
    graph = PairContext.load(layout.DATA, links.relation).graph
    edges, parts = EdgeList.load(layout.PREPARED), load_split(layout.SPLIT)

    write_json(layout.BASELINE_METRICS, link_steps.score_baselines(links, graph, edges, parts))


def predict() -> None:
    suggester = Suggester.load(layout.DATA)
    sources, ids = suggester.sources(), suggester.ids

    table = pa.concat_tables(suggester.suggestions(sources))

    write_predictions(layout.PREDICTIONS, [table])
    write_predictions(layout.QUEUE, [best_overall(table, suggester.links.relation.is_mutual)])
    write_embeddings(layout.EMBEDDINGS, ids, np.arange(len(ids)), suggester.embeddings)
    link_cards(suggester, table).save(layout.CARDS)
    print(f"Suggested {len(table):,} links for {len(sources):,} nodes in {layout.PREDICTIONS}.")
