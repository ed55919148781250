"""What every model must do in every task: each kind of GNN, and the three baselines."""

from dataclasses import replace

import numpy as np
import pytest

from gcnpipe.models.baselines import Constant, FeaturesOnly, LabelPropagation
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.task import TARGETS
from gcnpipe.training.params import TrainParams

SMALL = {"hidden": 16, "heads": 2, "hops": 3, "node_dropout": 0, "input_dropout": 0}
BASELINES = {
    "constant": lambda training: Constant(),
    "features only": FeaturesOnly,
    "label propagation": lambda training: LabelPropagation(),
}
EVERY_NODE = np.arange(240)
gnns = pytest.mark.parametrize("name", ARCHITECTURES)
every_model = pytest.mark.parametrize("name", [*ARCHITECTURES, *BASELINES])


@pytest.fixture(scope="module", params=TARGETS)
def problem(request, make_problem):
    return make_problem(request.param)


def new_model(name, problem, **train):
    chosen = problem.target.auto_settings(problem.train, problem.validation)
    training = TrainParams.parse(chosen | {"epochs": 30, "lr": 0.03, "consistency": 0} | train)
    if name in BASELINES:
        return BASELINES[name](training)
    return GNNModel(ModelParams.parse(SMALL | {"kind": name}), training)


def lead(model, problem):
    """How far the first metric is ahead of one answer for all."""
    target, part = problem.target, problem.validation
    answers = (
        target.answer(each.predict(problem.inputs, part.nodes))
        for each in (model, Constant().fit(problem))
    )
    ours, constant = (target.measure(target.metrics[0], part.targets, a) for a in answers)
    return ours - constant


@every_model
def test_it_learns_and_answers_for_any_nodes_in_their_order(name, problem):
    model, target = new_model(name, problem), problem.target
    assert model.fit(problem) is model
    assert name == "constant" or lead(model, problem) > 0.1

    whole, nodes = model.predict(problem.inputs, EVERY_NODE), np.array([239, 5, 77, 5])
    assert whole.outputs.shape == (1, 240, target.width)
    assert np.isfinite(whole.outputs).all()
    some = model.predict(problem.inputs, nodes)
    np.testing.assert_allclose(some.outputs, whole.outputs[:, nodes], rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(some.embeddings, whole.embeddings[nodes], rtol=1e-4, atol=1e-4)

    seen, objective = (problem.train, problem.validation), TrainParams(select="loss").objective
    calibrated = target.calibrate(whole, *seen, objective, CalibrateParams())
    assert calibrated.answer(whole, seen[1].nodes).predicted.shape == seen[1].targets.shape


@every_model
def test_fitting_again_forgets_the_last_fit_and_repeats_exactly(name, problem):
    model = new_model(name, problem, epochs=3)
    first = model.fit(problem).predict(problem.inputs, EVERY_NODE)
    model.fit(replace(problem, train=problem.validation[:10]))
    again = model.fit(problem).predict(problem.inputs, EVERY_NODE)
    np.testing.assert_array_equal(again.outputs, first.outputs)


@gnns
def test_a_gnn_learns_from_samples_with_consistency(name, problem):
    model = new_model(name, problem, sampling="always", steps=1, fanout=4, consistency=0.5)
    assert lead(model.fit(problem), problem) > 0.1
    exact = model.predict(problem.inputs, EVERY_NODE).outputs
    np.testing.assert_allclose(model.trained.predictions.outputs, exact, rtol=1e-4, atol=1e-4)


@gnns
def test_a_gnn_survives_saving(name, problem, tmp_path):
    model = new_model(name, problem, epochs=2, runs=2).fit(problem)
    model.save(tmp_path / "first")
    loaded = GNNModel.load(tmp_path / "first")
    assert (loaded.params, loaded.training) == (model.params, model.training)
    assert loaded.target == problem.target
    outputs = loaded.predict(problem.inputs, EVERY_NODE).outputs
    np.testing.assert_array_equal(outputs, model.trained.predictions.outputs)
    loaded.save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
