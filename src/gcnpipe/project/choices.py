"""Look at a user's graph and choose its settings. No choice reads a test label."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gcnpipe.core.errors import some
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.graph import Graph
from gcnpipe.features.prepare import Prepared, prepare
from gcnpipe.features.summary import summarize
from gcnpipe.settings.defaults import auto_settings, auto_strategy
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.splits import SplitParams, make_split


@dataclass(frozen=True)
class Choices:
    prepared: Prepared
    split: SplitParams
    parts: dict[PartName, Examples]
    settings: Settings

    def params(self) -> dict[str, dict[str, Any]]:
        """As sections of params.yaml."""
        prepare, split = self.prepared.params.as_dict(), {"strategy": self.split.strategy}
        return {"prepare": prepare, "split": split} | self.settings.as_dict()

    def notes(self) -> list[str]:
        """What was found and chosen, as lines to print."""
        prepared, graph, train = self.prepared, self.prepared.graph, self.settings.train
        origin = ", derived from the edges" if prepared.encoders.structure else ""
        scaling, strategy = self.settings.normalize.features, self.split.strategy
        split = {"given": "the data's own", "fractions": "stratified fractions"}.get(strategy)
        sizes = ", ".join(f"{len(part):,} {name}" for name, part in self.parts.items())
        return [
            *_findings(summarize(graph, prepared.features)),
            *prepared.lines(),
            f"Features: {prepared.features.shape[1]:,}{origin}; row scaling: {scaling}",
            f"Split: {split or strategy}; {sizes}",
            f"Training: class weights {train.class_weights}, best epoch by {train.select}",
        ]


def choose(graph: Graph, **split_options: Any) -> Choices:
    """Every guess that `gcnpipe init` and `NodeClassifier.fit` make once the graph is read."""
    split = SplitParams.parse({"strategy": auto_strategy(graph)} | split_options)
    parts = make_split(graph.labels, graph.ids, graph.parts, split)
    train, validation = parts["train"], parts["validation"]
    prepared = prepare(graph, graph.params, seen=np.union1d(train.nodes, validation.nodes))
    return Choices(prepared, split, parts, auto_settings(prepared.features, train, validation))


def _findings(found: dict[str, Any]) -> list[str]:
    oddities = ["duplicate_edges", "self_loops", "isolated_nodes"]
    odd = "".join(f"; {key.replace('_', ' ')}: {found[key]:,}" for key in oddities if found[key])
    classes = [f"{name} ({count:,})" for name, count in found["class_counts"].items()]
    return [
        f"Nodes: {found['nodes']:,}, of which {found['labelled_nodes']:,} are labelled",
        f"Edges: {found['edge_rows']:,}{odd}",
        f"Classes: {some(classes)}",
    ]
