"""The estimator for links."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from gcnpipe.api.base import Estimator, require_graph
from gcnpipe.core.errors import UserError, some, warn
from gcnpipe.data.arrays import Array
from gcnpipe.data.graph import Graph
from gcnpipe.data.params import LINKS
from gcnpipe.inputs.from_frames import as_table
from gcnpipe.inputs.id_index import ABSENT
from gcnpipe.inputs.python_values import to_arrow
from gcnpipe.inputs.updates import pair_columns
from gcnpipe.pairs import steps as link_steps
from gcnpipe.pairs.suggester import Suggester
from gcnpipe.project.findings import findings
from gcnpipe.tasks.links.target import SUGGESTED

_ENDS = "source", "target"


class LinkPredictor(Estimator[Suggester]):
    """The links that a graph lacks, or will get.

    >>> LinkPredictor().fit(Graph.from_frames(edges=knows)).suggest()
    """

    unit = "pair"

    def fit(self, graph: Graph, y: None = None) -> Self:
        """Train on most of the links, stop on some others, and keep the rest for `metrics_`."""
        require_graph(graph)
        if y is not None:
            raise UserError("The links to learn from are the graph's own edges. Give only that.")
        graph = replace(graph, params=graph.params.replace(task=LINKS, label=None))
        choices = link_steps.choose(graph, **self._split_options())
        warn(choices.prepared.warnings)
        settings, self._split = self._overriding(choices.settings), choices.split
        self._predictor, found = link_steps.fit(choices, settings, self._calibrate_params())
        tested = link_steps.advance(self._predictor.trained, choices.split["test"])
        self._predictions, self.notes_ = found.followed_by(tested), findings(choices)
        return self

    def suggest(
        self, new: Graph | None = None, *, ids: Any = None, k: int = SUGGESTED
    ) -> pd.DataFrame:
        """The columns of data/predictions.csv: each node's `k` best among the links that it lacks.

        It answers for the nodes with these `ids`; or else for those that `new` brings or touches;
        or else for all.
        """
        if not 1 <= k <= SUGGESTED * 3:
            raise UserError(f"k must lie between 1 and {SUGGESTED * 3}.")
        suggester = self._knowing(new)
        sources = suggester.sources() if new is None else suggester.affected()
        if ids is not None:
            named = to_arrow(pd.Series(ids))
            sources = suggester.find(named, suggester.links.relation.source)
            if (sources == ABSENT).any():
                unknown = named.filter(sources == ABSENT).to_pylist()
                raise UserError(f"No link can start from {some(list(map(repr, unknown)))}.")
        table = pa.concat_tables(suggester.suggestions(np.unique(sources), k))
        return self._typed(table, [], _ENDS)

    def predict(self, pairs: Any, new: Graph | None = None) -> Array:
        """[n] the chance of a link, for a table or a list of pairs of IDs.

        It is one for a link that is known, and NaN where a node is not.
        """
        if not isinstance(pairs, pd.DataFrame | pa.Table):
            try:
                pairs = pd.DataFrame(pairs, columns=_ENDS)
            except ValueError:
                raise UserError("Give the pairs as a table, or as in [(source, target)].") from None
        table, suggester = as_table(pairs, "the pairs"), self._knowing(new)
        ends = pair_columns(table, suggester.types.ends or [])
        return suggester.scores(*ends, table.name)["score"].to_numpy()

    @property
    def embeddings_(self) -> Array:
        """[N, H] the GNN's vector for each of `ids_`."""
        return self._fitted.embeddings[self._fitted.file_order]

    def _knowing(self, new: Graph | None) -> Suggester:
        if new is None:
            return self._fitted
        updated = self._fitted.after(self._checked(new))
        if updated.encoders.needs_no_rows and new.dropped.get("edges_to_absent_nodes"):
            raise UserError(
                'Some new edges name new nodes. Build the graph with edge_only_nodes="add".'
            )
        return updated

    def _restore(self, folder: Path) -> None:
        self._predictor = Suggester.load(folder)
