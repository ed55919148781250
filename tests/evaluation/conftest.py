import numpy as np
import pytest

from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions


@pytest.fixture(scope="session")
def simulate():
    """Make a model's scores, and a split. With no seed noise its probabilities are exactly right.

    `world` fixes the nodes and labels; `seed` fixes what differs between trainings.
    """

    def make(nodes=2000, shares=(0.25,) * 4, skill=2.0, noise=0.0, runs=1, world=0, seed=0):
        random = np.random.default_rng(world)
        labels = random.choice(len(shares), nodes, p=shares)
        evidence = random.normal(size=(nodes, len(shares))) + skill * np.eye(len(shares))[labels]
        wobble = noise * np.random.default_rng([world, seed + 1]).normal(
            size=(runs, *evidence.shape)
        )
        logits = (skill * evidence + np.log(shares) + wobble).astype(np.float32)
        parts = np.split(np.arange(nodes), [nodes // 4, nodes // 2])
        names = ("train", "validation", "test")
        split = {
            name: Examples(part, labels[part]) for name, part in zip(names, parts, strict=True)
        }
        return Predictions(logits, logits[0]), split

    return make
