"""What every model must do in every task: each kind of GNN, the blend, and the baselines."""

from dataclasses import replace

import numpy as np
import pytest

from gcnpipe.context.params import ALL_EVIDENCE, ContextParams
from gcnpipe.context.surroundings import Surroundings
from gcnpipe.data.edge_list import EdgeList
from gcnpipe.models.baselines import Constant, FeaturesOnly, LabelPropagation, TreesOnFeatures
from gcnpipe.models.blend import Blend
from gcnpipe.models.gnn import GNNModel
from gcnpipe.models.linear import Linear
from gcnpipe.models.params import BlendParams
from gcnpipe.models.trees import Trees
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.task import TARGETS
from gcnpipe.training.params import TrainParams

SMALL = {"hidden": 16, "heads": 2, "hops": 3, "node_dropout": 0, "input_dropout": 0}
OTHERS = {
    "constant": lambda training: Constant(),
    "features only": FeaturesOnly,
    "label propagation": lambda training: LabelPropagation(),
    "trees on features": TreesOnFeatures,
    "linear": Linear,
    "trees": Trees,
    "blend": lambda training: Blend(new_gnn("gcn", training), BlendParams(members=["linear"])),
}
EVERY_NODE = np.arange(240)
gnns = pytest.mark.parametrize("name", ARCHITECTURES)
every_model = pytest.mark.parametrize("name", [*ARCHITECTURES, *OTHERS])


@pytest.fixture(scope="module", params=TARGETS)
def problem(request, make_problem):
    made = make_problem(request.param)
    edges = EdgeList(np.column_stack(made.inputs.adjacency.matrix.nonzero()))
    features, names = made.inputs.features, list(map(str, range(30)))
    params = ContextParams(evidence=ALL_EVIDENCE)
    context = Surroundings.fit(edges, features, names, made.target, made.train, params).context
    return replace(made, inputs=replace(made.inputs, context=context))


def new_gnn(kind, training):
    return GNNModel(ModelParams.parse(SMALL | {"kind": kind}), training)


def new_model(name, problem, **train):
    chosen = problem.target.auto_settings(problem.train, problem.validation)
    training = TrainParams.parse(chosen | {"epochs": 30, "lr": 0.03, "consistency": 0} | train)
    return OTHERS[name](training) if name in OTHERS else new_gnn(name, training)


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


@pytest.mark.parametrize("name", ["linear", "trees"])
def test_a_member_survives_saving(name, problem, tmp_path):
    model = new_model(name, problem).fit(problem)
    model.save(tmp_path / name)
    loaded = new_model(name, problem).load(tmp_path / name)
    before, after = (each.predict(problem.inputs, EVERY_NODE).outputs for each in (model, loaded))
    np.testing.assert_array_equal(after, before)


def test_a_blend_survives_saving(problem, tmp_path):
    model = new_model("blend", problem).fit(problem)
    model.save(tmp_path)
    loaded = Blend.load(tmp_path)
    assert loaded.summary() == model.summary()
    outputs = loaded.predict(problem.inputs, EVERY_NODE).outputs
    np.testing.assert_allclose(outputs, model.predictions.outputs, rtol=1e-4, atol=1e-4)
