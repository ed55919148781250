"""The steps of `gcnpipe.steps` that differ for links. All the others are shared."""

from dataclasses import replace
from typing import Any

from gcnpipe import steps
from gcnpipe.data.arrays import Array
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.data.examples import Examples, PartName, Split
from gcnpipe.data.graph import Graph
from gcnpipe.data.linked import sets_of
from gcnpipe.data.predictions import Predictions
from gcnpipe.features.prepare import encode_features, encode_over_time
from gcnpipe.features.prepared import Prepared
from gcnpipe.features.time_columns import with_edge_times
from gcnpipe.features.timeline import Timeline, time_columns
from gcnpipe.pairs import baselines
from gcnpipe.pairs.context import PairContext
from gcnpipe.pairs.graph import PairGraph
from gcnpipe.pairs.ranker import Ranker
from gcnpipe.pairs.suggester import Suggester
from gcnpipe.settings.defaults import for_links
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.links.reading import read_links
from gcnpipe.tasks.links.splits import LinkPool, link_cutoffs, split_links
from gcnpipe.tasks.links.target import LINK, Links
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.tasks.task import as_links
from gcnpipe.tasks.units import UNITS


def at_test_time(graph: PairGraph, test: Examples) -> PairGraph:
    """The graph that `prepare` wrote, with the validation links but not the test links."""
    hidden = graph.relation.rows_of(test.targets[:, LINK], graph.edges)
    return graph.with_edges(graph.edges.without(hidden))


def advance(trained: Ranker, test: Examples) -> Predictions:
    """Rank the test links, as `gcnpipe predict` would have before they were known."""
    return replace(trained, graph=at_test_time(trained.graph, test)).judge(test)


def score_baselines(
    links: Links, graph: PairGraph, edges: EdgeList, split: Split
) -> dict[str, Any]:
    """On the same links and graphs as the model."""
    graphs: dict[PartName, PairGraph] = {
        "validation": graph,
        "test": at_test_time(graph.with_edges(edges), split["test"]),
    }

    def score(rival: baselines.Rival, part: PartName) -> dict[str, float]:
        found = baselines.judge(rival, graphs[part], split[part])
        return links.score(split[part].targets, links.answer(found))

    return {
        name: {part: score(rival, part) for part in graphs}
        for name, rival in baselines.rivals(graph).items()
    }


# The same steps, in memory.


def choose(graph: Graph, **split_options: Any) -> steps.Choices:
    """Every guess of `gcnpipe init`. Links that have times are split by them."""
    labelled = read_links(graph)
    links, options = as_links(labelled.target), UNITS["pair"].split_options | split_options
    assert links is not None
    graph = replace(graph, params=labelled.params)
    strategy = "given" if labelled.edge_parts is not None else None
    if (strategy := options.get("strategy", strategy)) in ("time", None):
        graph = with_edge_times(graph, links.relation.table)
        labelled = replace(labelled, params=graph.params)
        strategy = strategy or ("time" if any(time_columns(graph)) else "fractions")
    if strategy == "time":
        timeline = Timeline.of(graph)
        options |= link_cutoffs(links.relation, graph, timeline.edges, timeline.nodes, options)
        prepared = encode_over_time(timeline.cut(graph, options["test_from"]), labelled)
    else:
        prepared = encode_features(graph, labelled)
    params = SplitParams.parse(options | {"strategy": strategy})
    later, sets = prepared.later.edges if prepared.later else None, _sets(prepared)
    ids, given = prepared.graph.ids, prepared.parts
    pool = LinkPool(links.relation, prepared.edges, later, ids, sets, given, prepared.times)
    parts, hidden = split_links(pool, params)
    settings = for_links(prepared.features, len(prepared.edges.pairs) - len(hidden), links.relation)
    return steps.Choices(prepared, params, parts, hidden, settings)


def context(choices: steps.Choices) -> PairContext:
    prepared, links = choices.prepared, choices.prepared.task.links
    assert links is not None
    edges, names = prepared.edges.without(choices.hidden_edges), prepared.encoders.names
    nodes = prepared.features, names, _sets(prepared)
    return PairContext.fit(links.relation, edges, *nodes, choices.split["validation"])


def fit(
    choices: steps.Choices, settings: Settings, params: CalibrateParams, **options: Any
) -> tuple[Suggester, Predictions]:
    """normalize, context → train → calibrate. The predictions are for the validation links."""
    known, problem = context(choices), choices.problem(settings.normalize)
    pairs = known.problem(problem.inputs)
    model = steps.train(pairs, settings.model, settings.train, settings.blend, **options)
    ranker = Ranker.as_trained(model, known, problem.inputs)
    found, seen = ranker.judge(problem.validation), (problem.train, problem.validation)
    target = steps.calibrate(choices.prepared.task, found, *seen, settings.train.objective, params)
    everything = replace(ranker, graph=ranker.graph.with_edges(choices.prepared.edges))
    return Suggester.of(choices.prepared, everything, target), found


def _sets(prepared: Prepared) -> Array:
    return sets_of(prepared.trained_sets, prepared.features.shape[0])
