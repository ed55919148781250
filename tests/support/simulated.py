"""Fixtures for models that are only simulated, so that the true probabilities are known.

`world` fixes the nodes and labels; `seed` fixes what differs between trainings.
"""

import numpy as np
import pytest

from gcnpipe import steps
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.quantity.scale import Scale
from gcnpipe.tasks.task import Task


def _trained(outputs, targets, noise, runs, world, seed):
    """The runs' predictions, and a split."""
    wobble = np.random.default_rng([world, seed + 1]).normal(size=(runs, *outputs.shape))
    outputs = (outputs + noise * wobble).astype(np.float32)
    parts = np.split(np.arange(len(targets)), [len(targets) // 4, len(targets) // 2])
    split = {name: Examples(p, targets[p]) for name, p in zip(PART_NAMES, parts, strict=True)}
    return Predictions(outputs, outputs[0]), split


@pytest.fixture(scope="session")
def simulate():
    """One class a node. With no seed noise, the probabilities are exactly right."""

    def make(nodes=2000, shares=(0.25,) * 4, skill=2.0, noise=0.0, runs=1, world=0, seed=0):
        random = np.random.default_rng(world)
        labels = random.choice(len(shares), nodes, p=shares)
        evidence = random.normal(size=(nodes, len(shares))) + skill * np.eye(len(shares))[labels]
        logits = skill * evidence + np.log(shares)
        return _trained(logits, labels, noise, runs, world, seed)

    return make


@pytest.fixture(scope="session")
def simulate_labels():
    """Several labels a node, each at its own rate. The probabilities are as right as above."""

    def make(nodes=2000, rates=(0.4, 0.2, 0.05), skill=2.0, noise=0.0, runs=1, world=0, seed=0):
        random, rates = np.random.default_rng(world), np.array(rates)
        truth = random.random((nodes, len(rates))) < rates
        logits = skill * random.normal(skill * (truth - 0.5)) + np.log(rates / (1 - rates))
        return _trained(logits, truth, noise, runs, world, seed)

    return make


@pytest.fixture(scope="session")
def simulate_numbers():
    """A number a node, `shape` of a normal one, which the model sees to within `error`."""

    def make(nodes=2000, shape=lambda z: z, error=0.5, noise=0.0, runs=1, world=0, seed=0):
        seen, unseen = np.random.default_rng(world).normal(size=(2, nodes))
        seen *= np.sqrt(1 - error**2)
        numbers = shape(seen + error * unseen)
        outputs = Scale.fit(numbers[: nodes // 4]).encode(shape(seen))[:, None]
        return _trained(outputs, numbers, noise, runs, world, seed)

    return make


@pytest.fixture(scope="session")
def calibrated():
    """The target as the calibrate stage leaves it."""

    def make(target, predictions, split, select="loss", balanced=False, **params):
        seen, objective = (split["train"], split["validation"]), Objective(select, balanced)
        params = CalibrateParams.parse(params)
        return steps.calibrate(Task(target), predictions, *seen, objective, params)

    return make
