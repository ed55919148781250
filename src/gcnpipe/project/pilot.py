"""A quick stand-in for a project's model, which shows about what score to expect of it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcnpipe import steps
from gcnpipe.context.encoder import ContextEncoder
from gcnpipe.context.neighbourhoods import Neighbourhoods
from gcnpipe.context.relation_matrices import RelationMatrices
from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import Inputs
from gcnpipe.models.blend import epoch_work
from gcnpipe.models.members import MEMBERS
from gcnpipe.pairs import steps as link_steps
from gcnpipe.pairs.baselines import judge, popularity
from gcnpipe.steps import Choices
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.problem import Problem, renumbered_sample
from gcnpipe.tasks.target import Answers, Target

# Sizes decide, and not the clock, so that every machine gets the same pilot.
WORK = 2e10  # multiplications in all of the GNN's forward passes: a few seconds
FEWEST_EPOCHS, MOST_EPOCHS = 10, 150
QUICK_TREES = 20_000  # training labels times outputs
PILOT_LINKS = 1000
SAMPLE = 8000  # examples of each part, on a graph too large for the fewest epochs


class Pilot(NamedTuple):
    about: str
    problem: Problem
    target: Target  # calibrated
    answers: Answers  # for the problem's validation examples
    guesses: Answers | None = None  # the same by a plain rule, if no constant will do


def run_pilot(choices: Choices) -> Pilot:
    settings, prepared = choices.settings, choices.prepared
    if prepared.task.links:
        return _link_pilot(choices)
    links = 2 * len(prepared.edges.pairs) + prepared.features.shape[0]
    epochs = int(
        WORK / epoch_work(settings.model, prepared.features, links, prepared.task.target.width)
    )
    if epochs < FEWEST_EPOCHS and settings.blend.members:
        return _linear_pilot(choices)
    epochs = min(settings.train.epochs, MOST_EPOCHS, max(FEWEST_EPOCHS, epochs))
    quick = len(choices.split["train"]) * choices.prepared.task.target.width <= QUICK_TREES
    members = [
        m for m in settings.blend.members if m in ("linear", "votes") or (quick and "trees" in m)
    ]
    short = replace(settings, train=settings.train.replace(runs=1, epochs=epochs))
    fitted = steps.fit(choices, short.blending(members), CalibrateParams())
    answers = fitted.target.answer(fitted.predictions, fitted.problem.validation.nodes)
    return Pilot(f"a pilot of {epochs} epochs", fitted.problem, fitted.target, answers)


def _link_pilot(choices: Choices) -> Pilot:
    """The trees, beside a GNN that has hardly begun, on a sample of the validation links."""
    part = choices.split["validation"].sample(PILOT_LINKS, np.random.default_rng(0))
    part = Examples(np.arange(len(part)), part.targets)
    choices = replace(choices, split=choices.split | {"validation": part})
    short = replace(choices.settings, train=choices.settings.train.replace(epochs=1, steps=1))
    suggester, found = link_steps.fit(choices, short, CalibrateParams())
    target, graph = suggester.target, suggester.trained.graph
    known = graph.with_edges(graph.edges.without(choices.hidden_edges))
    guesses = target.answer(judge(popularity, known, part))
    problem = Problem(suggester.trained.inputs, choices.split["train"], part, target)
    return Pilot("a pilot", problem, target, target.answer(found), guesses)


def _linear_pilot(choices: Choices) -> Pilot:
    """The linear member alone, on a sample, with the columns that look one hop away."""
    prepared, settings, known = choices.prepared, choices.settings, choices.split["train"]
    nodes, train, validation = renumbered_sample(known, choices.split["validation"], SAMPLE)
    target = prepared.task.target.fit(train, validation)
    edges = prepared.edges.without(choices.hidden_edges)
    features, sets = prepared.features, prepared.trained_sets
    encoder = ContextEncoder.fit(
        edges, features, sets, target, settings.context, known.nodes, quick=True
    )
    own = encoder.project(features, prepared.graph.sets[: features.shape[0]])
    links = RelationMatrices(edges, len(own), encoder.weight_unit)
    columns = Neighbourhoods(encoder, links, own, target, known).columns(nodes)
    context = encoder.describe(columns, prepared.encoders.names, edges, target)
    inputs = replace(Inputs.of_rows(columns), context=context)
    problem = Problem(inputs, train, validation, target)
    found = (
        MEMBERS["votes" if "votes" in settings.blend.members else "linear"](settings.train)
        .fit(problem)
        .predict(inputs, np.arange(len(nodes)))
    )
    target = target.calibrate(found, train, validation, settings.train.objective, CalibrateParams())
    return Pilot("a linear pilot", problem, target, target.answer(found, validation.nodes))
