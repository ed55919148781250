"""A limit for `gcnpipe gate`, from a short pilot fit. It reads no test label."""

import math
from typing import Any

from gcnpipe.core.errors import UserError
from gcnpipe.data.examples import Examples
from gcnpipe.models.baselines import Constant
from gcnpipe.project.pilot import run_pilot
from gcnpipe.steps import Choices
from gcnpipe.tasks.intervals import SEED_NOISE_NODES
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.target import Answers

LEAST_GAIN = 0.2
MARGIN = 3  # standard errors; the best of many epochs flatters the pilot


def pilot_gate(choices: Choices) -> tuple[dict[str, Any], str]:
    """The `gate` params, and a line that explains them."""
    gate: dict[str, Any] = {"min_accuracy": None, "at_least": {}, "at_most": {}}
    if not len(choices.split["test"]):
        return gate, "Gate: no limit, as there is no score to judge"
    try:
        pilot = run_pilot(choices)
    except UserError as error:  # such as a memory limit, which the new params.yaml can raise
        return gate, f"Gate: no limit, as a pilot failed: {error}"
    target, validation = pilot.target, pilot.problem.validation
    targets, answers = validation.targets, pilot.answers
    name = target.headline(targets)
    metric, score = METRICS[name], target.measure(name, targets, answers)

    # Variances add up. In units of the validation nodes': theirs, the test nodes', and two seeds'.
    seeds = 2 * target.effective_nodes(name, score, targets) / SEED_NOISE_NODES
    variance = 1 + max(1, len(validation) / len(choices.split["test"])) + seeds
    ends = target.interval(name, targets, answers, MARGIN * math.sqrt(variance))
    worst = ends["high" if metric.kind == "error" else "low"]

    # However few the nodes, a model must get a little of the way from guessing to the pilot.
    guessing = target.measure(name, targets, pilot.guesses or _guesses(pilot.problem, validation))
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
        f"Gate: test {metric.title} of {side} {limit:g}; {pilot.about} "
        f"scored {metric.format(score)} on validation"
    )


def _guesses(problem: Problem, part: Examples) -> Answers:
    return problem.target.answer(Constant().fit(problem).predict(problem.inputs, part.nodes))


def _worst_guessing(problem: Problem, metric: str, test_nodes: int) -> float:
    """A constant's error on unlucky test nodes. Validation alone may lack a heavy tail's end."""
    known = problem.train | problem.validation
    z = MARGIN * math.sqrt(1 + len(known) / test_nodes)
    return problem.target.interval(metric, known.targets, _guesses(problem, known), z)["high"]
