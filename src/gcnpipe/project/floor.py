"""A limit for `gcnpipe gate`, from a short pilot fit. It reads no test label."""

import math
from dataclasses import replace
from typing import Any

from gcnpipe import steps
from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.models.baselines import Constant
from gcnpipe.models.blend import epoch_work
from gcnpipe.settings.sections import Settings
from gcnpipe.steps import Choices
from gcnpipe.tasks.intervals import SEED_NOISE_NODES
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Answers
from gcnpipe.training.params import TrainParams

WORK = 2e10  # multiplications in all of the pilot's forward passes: a few seconds
FEWEST_EPOCHS, MOST_EPOCHS = 10, 150
QUICK_TREES = 20_000  # training labels times outputs
LEAST_GAIN = 0.2
MARGIN = 3  # standard errors; the best of many epochs flatters the pilot


def pilot_gate(choices: Choices) -> tuple[dict[str, Any], str]:
    """The `gate` params, and a line that explains them."""
    gate: dict[str, Any] = {"min_accuracy": None, "at_least": {}, "at_most": {}}
    if not len(choices.split["test"]):
        return gate, "Gate: no limit, as there is no score to judge"
    short = choices.settings.train.replace(runs=1, epochs=_epochs(choices))
    try:
        pilot = steps.fit(choices, _quicker(choices, short), CalibrateParams())
    except UserError as error:  # such as a memory limit, which the new params.yaml can raise
        return gate, f"Gate: no limit, as a pilot failed: {error}"
    target, validation = pilot.target, choices.split["validation"]
    targets, answers = validation.targets, target.answer(pilot.predictions, validation.nodes)
    name = target.headline(targets)
    metric, score = METRICS[name], target.measure(name, targets, answers)

    # Variances add up. In units of the validation nodes': theirs, the test nodes', and two seeds'.
    seeds = 2 * target.effective_nodes(name, score, targets) / SEED_NOISE_NODES
    variance = 1 + max(1, len(validation) / len(choices.split["test"])) + seeds
    ends = target.interval(name, targets, answers, MARGIN * math.sqrt(variance))
    worst = ends["high" if metric.kind == "error" else "low"]

    # However few the nodes, a model must get a little of the way from guessing to the pilot.
    guessing = target.measure(name, targets, _guesses(pilot.problem, validation))
    least = guessing + LEAST_GAIN * (score - guessing)
    if metric.kind == "error" and guessing:
        harder = max(1, _worst_guessing(pilot.problem, name, len(choices.split["test"])) / guessing)
        worst, least = max(worst, harder * score), harder * least
    if metric.sign * (score - guessing) > 0:
        worst = max(worst, least, key=lambda value: metric.sign * value)
    if metric.kind == "error":
        side, limit = "at most", float(f"{worst:.3g}")
    else:
        side, limit = "at least", math.floor(100 * worst) / 100
    gate |= (
        {"min_accuracy": limit} if name == "accuracy" else {side.replace(" ", "_"): {name: limit}}
    )
    return gate, (
        f"Gate: test {metric.title} of {side} {limit:g}; a pilot of {short.epochs} epochs "
        f"scored {metric.format(score)} on validation"
    )


def _guesses(problem: Problem, part: Examples) -> Answers:
    return problem.target.answer(Constant().fit(problem).predict(problem.inputs, part.nodes))


def _worst_guessing(problem: Problem, metric: str, test_nodes: int) -> float:
    """A constant's error on unlucky test nodes. Validation alone may lack a heavy tail's end."""
    known = problem.train | problem.validation
    z = MARGIN * math.sqrt(1 + len(known) / test_nodes)
    return problem.target.interval(metric, known.targets, _guesses(problem, known), z)["high"]


def _quicker(choices: Choices, short: TrainParams) -> Settings:
    """Trees take part only where they are quick."""
    settings = replace(choices.settings, train=short)
    quick = len(choices.split["train"]) * choices.prepared.task.target.width <= QUICK_TREES
    return settings.blending(
        [m for m in settings.blend.members if m == "linear" or (quick and "trees" in m)]
    )


def _epochs(choices: Choices) -> int:
    """From sizes and not from the clock, so that every machine writes the same limit."""
    graph, features = choices.prepared.graph, choices.prepared.features
    epoch = epoch_work(choices.settings.model, features, 2 * len(graph.edges) + len(graph))
    return min(choices.settings.train.epochs, MOST_EPOCHS, max(FEWEST_EPOCHS, int(WORK / epoch)))
