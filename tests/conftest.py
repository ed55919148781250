import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from gcnpipe.data.examples import Examples
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.training.params import TrainParams

os.environ["GCNPIPE_OFFLINE"] = "1"
os.environ.pop("GCNPIPE_MIRROR", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# Even when seeded, Hypothesis draws on the literals of whichever of our modules are imported. That
# follows from the tests that a worker happened to run before, so examples would vary with timing.
assert providers._get_local_constants
providers._get_local_constants = providers.Constants

# Newer versions of git tidy a repository in the background, while a test may be copying it.
os.environ |= {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "maintenance.auto",
    "GIT_CONFIG_VALUE_0": "false",
}


@pytest.fixture(scope="session")
def shared():
    """The folder of real graphs, which is no part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the real graphs in ../shared/data")
    return folder


def _targets(task, groups):
    """The target of a task, and targets that follow from each node's group."""
    if task == "regression":
        return Quantity(), 500.0 + 40 * groups + np.arange(len(groups)) % 7
    if task == "multilabel":
        return MultiLabel(names=[*"abcd"]), np.c_[groups[:, None] == np.arange(3), groups > 0]
    return Classes(names=[*"abc"]), groups


@pytest.fixture(scope="session")
def make_problem():
    """Make a graph of three groups, whose features and edges both tell a node's group.

    Its first 30 nodes are for training, and the rest of its first half for validation.
    """

    def make(task="classification", size=240, sparse=True, directed=False, weighted=False, seed=0):
        rng = np.random.default_rng(seed)
        groups = np.arange(size) % 3
        edges = rng.integers(size - 3, size=(8 * size, 2))  # the last three nodes are isolated
        edges = edges[(groups[edges[:, 0]] == groups[edges[:, 1]]) | (rng.random(8 * size) < 0.05)]
        weights = rng.uniform(0.5, 2, len(edges)).astype(np.float32) if weighted else None
        rates = np.where(np.arange(30) % 3 == groups[:, None], 0.3, 0.1)
        words = (rng.random(rates.shape) < rates).astype(np.float32)
        params = NormalizeParams(features="unit", directed=directed)
        inputs = normalize(edges, weights, sp.csr_array(words) if sparse else words, params)
        target, targets = _targets(task, groups)
        parts = [Examples(n, targets[n]) for n in (np.arange(30), np.arange(30, size // 2))]
        return Problem(inputs, *parts, target.fit(*parts))

    return make


@pytest.fixture(scope="session")
def make_job(make_problem):
    """Make a quick training job. The keywords are `make_problem`'s and the `train` section's."""
    from gcnpipe.training.job import Job  # torch: only for the tests that train

    def make(model=(), **options):
        train = {key: options.pop(key) for key in TrainParams().as_dict() if key in options}
        problem = make_problem(**options)
        defaults = {"epochs": 30, "select": problem.target.metrics[0]}
        return Job(problem, ModelParams.parse(dict(model)), TrainParams.parse(defaults | train))

    return make


@pytest.fixture(scope="session")
def cora(tmp_path_factory):
    """Real Cora, from the packaged copy."""
    from gcnpipe.data.params import PrepareParams
    from gcnpipe.inputs.read import read_graph
    from gcnpipe.inputs.sources.download import download
    from gcnpipe.inputs.sources.params import DataParams

    folder = tmp_path_factory.mktemp("cora")
    download(DataParams(), folder)
    return read_graph({"graph": folder}, PrepareParams())
