"""How the model stands against the baselines, and what to do if it does not lead."""

from collections.abc import Mapping
from typing import Any

from gcnpipe.context.params import ALL_EVIDENCE
from gcnpipe.reports.diagnosis import Diagnosis
from gcnpipe.reports.results import Results
from gcnpipe.tasks.metrics import METRICS, Metric

ON_FEATURES = ("features_only", "trees_on_features")
CLEAR_LEAD = 1.1  # times the best rule's recall of links


def headline(results: Results[Any]) -> str:
    """The result in one line, for the console."""
    name, best = results.metric, results.best_baseline
    metric = METRICS[name]
    ours, theirs = map(metric.format, (results.test[name], results.baselines[best]["test"][name]))
    return (
        f"Test {metric.title} {ours}, against {theirs} for the best baseline, "
        f"{results.rivals[best]}.{' Lower is better.' if metric.sign < 0 else ''}"
    )


def against_baselines(results: Results[Any], name: str, standard_error: float) -> Diagnosis:
    """All is well only if the graph clearly helps, and no baseline is ahead on either part."""
    metric, ours = METRICS[name], results.validation[name]
    theirs = _ranked(results, "validation", name)
    ahead = _ahead(metric, ours, theirs)
    if results.unit.is_pair:
        return _of_links(results, metric, ours, theirs, ahead)
    graph_free = next(key for key in theirs if key != "label_propagation")
    named = ahead or [graph_free]
    evidence = _compared("Validation", metric, ours, {results.rivals[k]: theirs[k] for k in named})

    if ahead and ahead[0] not in ON_FEATURES:
        title = "Label propagation" if ahead[0] == "label_propagation" else "A constant guess"
        return Diagnosis(f"{title} does better", evidence, _remedy(results, ahead[0]))
    lead = metric.sign * (ours - theirs[named[0]])
    if lead <= max(standard_error, metric.point(theirs[graph_free])):
        evidence += " That lead is too small to count on." if lead > 0 else ""
        return Diagnosis("The graph does not help this model", evidence, _remedy(results, named[0]))
    return _behind_on_test(results) or Diagnosis("The graph helps", evidence)


def _of_links(
    results: Results[Any], metric: Metric, ours: float, theirs: dict[str, float], ahead: list[str]
) -> Diagnosis:
    best = next(iter(theirs))
    evidence = _compared("Validation", metric, ours, {results.rivals[best]: theirs[best]})
    if ahead or ours < CLEAR_LEAD * theirs[best] or not ours:
        remedy = (
            "Add trees to blend.members."
            if results.blend is None
            else "The links show little other pattern. Add features of their ends, or other edges."
        )
        return Diagnosis("A simple rule does about as well", evidence, remedy)
    return _behind_on_test(results) or Diagnosis("It beats the simple rules", evidence)


def _behind_on_test(results: Results[Any]) -> Diagnosis | None:
    """It reads the test scores, so its remedy favours no setting over another."""
    name = results.metric
    metric, ours, theirs = METRICS[name], results.test[name], _ranked(results, "test", name)
    if not (ahead := _ahead(metric, ours, theirs)):
        return None
    return Diagnosis(
        "A baseline does better on the test nodes",
        _compared("Test", metric, ours, {results.rivals[key]: theirs[key] for key in ahead}),
        "On validation none does, but the model was chosen there. Bring more data, or see "
        "whether the gap holds on another split. Do not choose settings by the test score.",
    )


def _remedy(results: Results[Any], rival: str) -> str:
    if results.blend is None:
        blend = "Turn on the blend (docs/blend.md), which adds boosted trees and a linear model"
        if rival == "label_propagation":
            return f"{blend} that read the known labels nearby. A GNN alone never sees them."
        return (
            f"{blend} that also read edge columns and the known labels nearby. If linked nodes "
            "tend to differ, you can also set model.kind to sage, or let gcnpipe tune choose."
        )
    evidence = results.params["context"].get("evidence", [])
    if unused := [kind for kind in ALL_EVIDENCE if kind not in evidence]:
        return f"The blend does not see all there is: add {', '.join(unused)} to context.evidence."
    if rival == "trees_on_features" and "trees" not in results.blend.weights:
        return "Add trees to blend.members."
    if not results.unit.has_neighbours:
        return "The edges may say little about the label. Add edge columns, or label more graphs."
    if rival == "label_propagation":
        return (
            "The blend reads the known labels nearby too, but has to learn to trust them. Label "
            "more nodes, or leave out columns that say nothing about the label (prepare.columns)."
        )
    return (
        "The blend already reads the neighbours' features and labels, so these edges may say "
        "little about the label. Add other edges or edge columns, check that prepare.edge_columns "
        "leaves out none that matters, or label more nodes."
    )


def _ranked(results: Results[Any], part: str, name: str) -> dict[str, float]:
    """The baselines' scores, the best first."""
    scores = {key: results.baselines[key][part][name] for key in results.rivals}
    return dict(sorted(scores.items(), key=lambda pair: -METRICS[name].sign * pair[1]))


def _ahead(metric: Metric, ours: float, theirs: Mapping[str, float]) -> list[str]:
    """By enough to show on the page."""
    return [
        key
        for key, score in theirs.items()
        if metric.sign * (score - ours) > 0 and metric.format(score) != metric.format(ours)
    ]


def _compared(part: str, metric: Metric, ours: float, theirs: Mapping[str, float]) -> str:
    rivals = " and ".join(f"{metric.format(score)} ({title})" for title, score in theirs.items())
    return f"{part} {metric.title} is {metric.format(ours)}, against {rivals}."
