"""What was found in a graph and chosen for it, as lines to print."""

from gcnpipe.features.summary import summarize
from gcnpipe.steps import Choices
from gcnpipe.tasks.splits import FOR_A_SCORE, NO_SCORE, SplitParams

STRATEGIES = {"given": "the data's own", "fractions": "random fractions"}
ODDITIES = {
    "duplicate_edges": "repeated or reverse edges",
    "self_loops": "self loops",
    "isolated_nodes": "isolated nodes",
}


def findings(choices: Choices) -> list[str]:
    prepared, settings = choices.prepared, choices.settings
    labelled, found = prepared.labelled, summarize(prepared)
    odd = "".join(f"; {name}: {found[key]:,}" for key, name in ODDITIES.items() if found[key])
    origin = ", derived from the edges" if prepared.encoders.structure else ""
    sizes = ", ".join(f"{len(part):,} {name}" for name, part in choices.split.items())
    counts = [
        f"Nodes: {found['nodes']:,}"
        + f", of which {found['labelled_nodes']:,} are labelled" * bool(labelled.examples),
        f"Edges: {found['edge_rows']:,}{odd}",
    ]
    return [
        *([] if prepared.graph.is_many else counts),
        *([labelled.target.in_words(labelled.examples.targets)] if labelled.examples else []),
        *prepared.lines(),
        *prepared.hints(),
        f"Features: {found['features']:,}{origin}; row scaling: {settings.normalize.features}",
        f"Split: {_described(choices.split_params)}; {sizes}"
        + " links" * prepared.task.unit.is_pair,
        goal(choices),
    ]


def _described(split: SplitParams) -> str:
    if split.strategy == "time":
        return f"by time, validation from {split.validation_from} and test from {split.test_from}"
    return STRATEGIES.get(split.strategy, split.strategy)


def goal(choices: Choices) -> str:
    if not len(choices.split["validation"]):
        return f"Training: on every label. {NO_SCORE} {FOR_A_SCORE}"
    train = choices.settings.train
    return f"Training: class weights {train.class_weights}, best epoch by validation {train.select}"
