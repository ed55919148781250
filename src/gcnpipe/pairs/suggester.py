"""A stored link predictor: suggestions and scores, under the user's own IDs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core import layout, spreadsheet
from gcnpipe.core.errors import UserError
from gcnpipe.data.arrays import Array, save_arrays
from gcnpipe.data.arrow import Column, as_text
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.update import Update
from gcnpipe.inputs.id_index import ABSENT, IdIndex
from gcnpipe.inputs.updates import refuse_respelt
from gcnpipe.pairs.ranker import Ranked, Ranker
from gcnpipe.prediction.stored import Stored
from gcnpipe.tasks.links.target import SUGGESTED, Links
from gcnpipe.tasks.target import Target
from gcnpipe.tasks.task import as_links, load_target


@dataclass(frozen=True)
class Suggester(Stored[Ranker]):
    news: Update | None = None  # what has come since the data was read

    @classmethod
    def _load_trained(cls, folder: Path, known: Examples) -> tuple[Ranker, Target]:
        if (links := as_links(load_target(folder / layout.CALIBRATION.name))) is None:
            raise UserError(f"{folder} holds a model that is not for links.")
        return Ranker.load(folder, links.relation), links

    def _save_trained(self, folder: Path) -> None:
        prepared, graph = folder / layout.PREPARED.name, self.trained.graph
        graph.edges.save(prepared)
        graph.nodes.save(folder)
        save_arrays(prepared / layout.TRAINED_SETS.name / "node_sets.npz")
        if self.node_sets:
            self.node_sets.save(prepared / layout.TRAINED_SETS.name)

    @cached_property
    def links(self) -> Links:
        links = as_links(self.target)
        assert links is not None
        return links

    @cached_property
    def latest(self) -> Ranker:
        """On every edge, held out or not."""
        ranker = self.trained
        for update in filter(None, [self.later, self.news]):
            ranker = ranker.after(update)
        return ranker

    @property
    def edges(self) -> EdgeList:
        return self.latest.graph.edges

    @property
    def embeddings(self) -> Array:
        """[N, hidden] the GNN's, whose dot products are its scores."""
        return self.latest.vectors[0].numpy()

    def after(self, new: Graph) -> Self:
        update = self.encode(new)
        refuse_respelt(update.ids, self.ids)
        return self.knowing(update)

    def knowing(self, news: Update) -> Self:
        ids = pa.concat_arrays([self.ids, news.ids.cast(self.ids.type)])
        return replace(self, news=news, ids=ids)

    def affected(self) -> Array:
        """The sources that the news brings, or gives a new row or edge."""
        assert self.news is not None
        new = np.arange(len(self.ids) - len(self.news.ids), len(self.ids))
        return self.sources(np.r_[new, self.news.nodes, self.news.edges.pairs.ravel()])

    def sources(self, among: Array | None = None) -> Array:
        """The nodes that get suggestions, ascending."""
        own = np.flatnonzero(self.latest.graph.nodes.sets == self.links.relation.source)
        return own if among is None else np.intersect1d(own, among)

    def suggestions(self, sources: Array, count: int = SUGGESTED) -> Iterator[pa.Table]:
        """The rows of data/predictions.csv, a slice at a time."""
        nothing = Ranked(np.empty((0, 2), int), np.empty(0), np.empty(0, int))
        found: Iterable[Ranked] = self.latest.suggest(sources, count) if len(sources) else [nothing]
        for pairs, outputs, ranks in found:
            yield self._table(pairs, outputs).append_column("rank", pa.array(ranks))

    def scores(self, sources: Column, targets: Column, where: str) -> pa.Table:
        """For any pairs, in their order. A link that is known already scores one."""
        relation, graph = self.links.relation, self.latest.graph
        pairs = np.c_[self.find(sources, relation.source), self.find(targets, relation.target)]
        usable = (pairs != ABSENT).all(1)
        if len(pairs) and not usable.any():
            raise UserError(
                f"{where} names no pair of known nodes. Spell IDs as in training, with the source "
                "first."
            )
        known = graph.edges.pairs[relation.holds(graph.edges)]
        linked = usable & np.isin(relation.keys(pairs), relation.keys(known))
        open_ = usable & ~linked & (pairs[:, 0] != pairs[:, 1])
        scores = linked.astype(np.float32)
        scores[open_] = self.links.probability(self.latest.score(pairs[open_]))
        columns = as_text(sources), as_text(targets), pa.array(scores, mask=~usable), linked
        return pa.table(list(columns), ["source", "target", "score", "known"])

    def find(self, ids: Column, of_set: int) -> Array:
        """Node numbers, or ABSENT. An ID may be spelt as in our CSV files, such as '@ann."""
        nodes = np.flatnonzero(self.latest.graph.nodes.sets == of_set)
        index = IdIndex(self.names(nodes))
        places = index.find(ids)
        if len(absent := np.flatnonzero(places == ABSENT)):
            cells = as_text(ids).take(absent).fill_null("").to_pylist()
            places = places.copy()
            places[absent] = index.find(
                pa.array(map(spreadsheet.unescape_formula, cells), pa.string())
            )
        return np.append(nodes, [ABSENT])[places]

    def names(self, nodes: Array) -> pa.Array:
        return self.bare_ids.take(nodes)

    @cached_property
    def bare_ids(self) -> pa.Array:
        """As the user's tables spell them, with no set's name before them."""
        bare = pc.replace_substring_regex(self.ids, "^[^:]*:", "")
        return pc.if_else(self.latest.graph.nodes.sets > 0, bare, self.ids)

    def _table(self, pairs: Array, outputs: Array) -> pa.Table:
        scores = self.links.probability(outputs).astype(np.float32)
        return pa.table([*map(self.names, pairs.T), scores], ["source", "target", "score"])


def best_overall(suggestions: pa.Table, mutual: bool) -> pa.Table:
    """The rows of data/queue.csv: the same suggestions, the likeliest first and each pair once."""
    table = suggestions.take(pc.array_sort_indices(suggestions["score"], "descending"))
    if mutual:
        ends = table["source"], table["target"]
        pairs = {"a": pc.min_element_wise(*ends), "b": pc.max_element_wise(*ends)}
        rows = pa.table(pairs | {"row": np.arange(len(table))})
        first = rows.group_by(["a", "b"], use_threads=False).aggregate([("row", "min")])
        table = table.take(np.sort(first["row_min"].to_numpy()))
    return table.drop_columns("rank").add_column(0, "rank", pa.array(np.arange(1, len(table) + 1)))
