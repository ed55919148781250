"""A floor for `gcnpipe gate`, from a short pilot fit. It reads no test label."""

import math
from typing import Any

import numpy as np

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import UNLABELLED, Graph
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs, normalize
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.intervals import SEED_NOISE_NODES, effective_nodes, wilson_interval
from gcnpipe.tasks.scoring import METRIC_NAMES, leading_metric
from gcnpipe.training import fit as ensemble
from gcnpipe.training.logs import summarize

WORK = 2e10  # multiplications in all of the pilot's forward passes: a few seconds
FEWEST_EPOCHS, MOST_EPOCHS = 10, 150
MARGIN = 3  # standard errors; the best of many epochs flatters the pilot


def pilot_gate(
    graph: Graph, features: Matrix, train: Examples, validation: Examples, settings: Settings
) -> tuple[dict[str, Any], str]:
    """The `gate` params, and a line that explains them."""
    inputs = normalize(graph.edges, graph.weights, features, settings.normalize)
    params = settings.train.replace(runs=1, epochs=_epochs(inputs, settings))
    try:
        pilot = ensemble.train(inputs, train, validation, graph.classes, settings.model, params)
    except UserError as error:  # such as a memory limit, which the new params.yaml can raise
        return {"min_accuracy": None, "at_least": {}}, f"Gate: no floor, as a pilot failed: {error}"
    scores = summarize(pilot)["validation"]
    metric = leading_metric(Goal.of(train, validation, graph.classes, params).metric, scores)

    # The variances add up: of the validation nodes, of the test nodes, and of two seeds.
    nodes = effective_nodes(metric, scores[metric], validation.labels)
    held_out = int(np.sum(graph.labels != UNLABELLED)) - len(train) - len(validation)
    test_nodes = nodes * min(1, max(held_out, 1) / len(validation))
    trials = 1 / (1 / nodes + 1 / test_nodes + 2 / SEED_NOISE_NODES)
    floor = math.floor(100 * wilson_interval(scores[metric], trials, MARGIN)["low"]) / 100

    gate: dict[str, Any] = {"min_accuracy": None, "at_least": {metric: floor}}
    if metric == "accuracy":
        gate = {"min_accuracy": floor, "at_least": {}}
    return gate, (
        f"Gate: test {METRIC_NAMES[metric]} of at least {floor}; a pilot of "
        f"{len(pilot.curves)} epochs scored {scores[metric]:.2f} on validation"
    )


def _epochs(inputs: Inputs, settings: Settings) -> int:
    """From sizes and not from the clock, so that every machine writes the same floor."""
    model, graph = settings.model, inputs.adjacency
    layer = graph.matrix.nnz + graph.size * model.hidden
    epoch = (inputs.features.size + model.layers * layer) * model.hidden
    return min(settings.train.epochs, MOST_EPOCHS, max(FEWEST_EPOCHS, int(WORK / epoch)))
