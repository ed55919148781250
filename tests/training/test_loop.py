from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy

from gcnpipe.core.errors import UserError
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.nn.batch import Batch
from gcnpipe.tasks.scores import validation_scores
from gcnpipe.tasks.task import TARGETS
from gcnpipe.training import loop
from gcnpipe.training.fit import fit
from gcnpipe.training.loaders.full_graph import FullGraphLoader
from gcnpipe.training.loop import Run, train

QUIET = {"dropout": 0, "input_dropout": 0, "node_dropout": 0}


@pytest.mark.parametrize("consistency", [0, 2])
@pytest.mark.parametrize("sparse", [True, False])
def test_training_equals_a_plain_torch_loop(make_job, consistency, sparse):
    """The pruned rows, Â X, the transposed softmax and the functional Adam change nothing."""
    options = {
        "consistency": consistency,
        "confidence": 0.36,
        "warmup": 2,
        "weight_decay": 5e-4,
        "temperature": 0.5,
        "layer_decay": 0.01,
    }
    job = make_job(sparse=sparse, model=QUIET, class_weights="balanced", **options)
    job = replace(job, problem=replace(job.problem, train=job.problem.train[:8]))
    run, plain = Run(job, 0), job.new_model(0)
    epochs = train(run, FullGraphLoader(job))
    groups = [{"params": plain.output.parameters()}]
    groups.append({"params": plain.layers.parameters(), "weight_decay": 0.01})
    adam = torch.optim.Adam(groups, 0.01, weight_decay=5e-4)
    batch = Batch.around(job.problem.inputs, np.arange(240), 2)
    labels = torch.tensor(job.problem.train.targets)
    for epoch in range(8):
        next(epochs)
        logits = plain(batch)
        loss = cross_entropy(logits[:8], labels, 1 / labels.bincount())
        assert run.history[-1].train_loss == pytest.approx(loss.item(), rel=1e-4)
        sure = logits.softmax(1).amax(1) >= 0.36
        distance = (logits.softmax(1) - (logits.detach() / 0.5).softmax(1)).square().sum(1)
        adam.zero_grad()
        (loss + consistency * min(1, epoch / 2) * (distance * sure).mean()).backward()
        adam.step()
    assert 0 < sure.sum() < 240
    torch.testing.assert_close(run.model.state_dict(), plain.state_dict(), atol=1e-4, rtol=1e-3)


def summarize(trained):
    return validation_scores(trained.job.problem, trained.predictions, trained.job.params.objective)


@pytest.mark.parametrize("task", TARGETS)
def test_training_stops_early_and_restores_the_best_epoch(make_job, task):
    trained = fit(make_job(task=task, epochs=500, patience=7))
    scores = [epoch.validation_score for epoch in trained.curves]
    assert len(scores) == trained.best_epoch + 7 < 500
    kept = summarize(trained)["validation"][trained.job.params.select]
    assert kept == pytest.approx(max(scores), abs=1e-5)


def test_selecting_by_an_error_keeps_the_lowest(make_job):
    trained = fit(make_job(task="regression", select="mae"))
    errors = [-epoch.selection_score for epoch in trained.curves]
    assert summarize(trained)["validation"]["mae"] == pytest.approx(min(errors), rel=1e-4)
    assert 0 < min(errors) < errors[0]


def test_scoring_only_some_train_nodes_changes_nothing_but_their_curve(make_job, monkeypatch):
    whole = fit(make_job(task="multilabel", epochs=5))
    monkeypatch.setattr(loop, "SCORED_TRAIN_NODES", 15)
    some = fit(make_job(task="multilabel", epochs=5))
    assert some.curves != whole.curves
    np.testing.assert_array_equal(some.predictions.outputs, whole.predictions.outputs)


def test_each_run_of_an_ensemble_is_the_single_run_of_its_seed(make_job):
    together = fit(make_job(runs=3))
    job = make_job()
    alone = fit(replace(job, params=job.params.replace(seed=2)))
    np.testing.assert_array_equal(together.predictions.outputs[2], alone.predictions.outputs[0])
    assert not np.array_equal(*together.predictions.outputs[:2])
    assert set(summarize(together)["runs"]["accuracy"]) == {"mean", "std"}


def test_a_nan_loss_stops_the_run_with_its_likely_cause(make_job):
    with pytest.raises(UserError, match=r"NaN.*train\.lr"):
        fit(make_job(lr=1e9, model={"layers": 6}))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_is_an_error(make_job):
    assert make_job(device="auto").device.type == "cpu"
    with pytest.raises(UserError, match="no GPU"):
        fit(make_job(device="cuda"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["gcn", "gat", "sage"])
@pytest.mark.parametrize(("sparse", "sampling"), [(True, "auto"), (False, "always")])
def test_a_gpu_run_repeats_exactly_and_loads_on_a_cpu(make_job, kind, sparse, sampling, tmp_path):
    model = {"kind": kind} | ({} if sparse else {"input_dropout": 0, "node_dropout": 0})
    job = make_job(device="cuda", model=model, sparse=sparse, sampling=sampling)
    model = GNNModel(job.model, job.params).fit(job.problem)
    outputs = model.trained.predictions.outputs
    np.testing.assert_array_equal(outputs, fit(job).predictions.outputs)
    model.save(tmp_path / "model")
    on_cpu = GNNModel.load(tmp_path / "model").predict(job.problem.inputs, np.arange(240))
    np.testing.assert_allclose(on_cpu.outputs, outputs, atol=1e-4)


@pytest.mark.parametrize("kind", ARCHITECTURES)
@pytest.mark.parametrize(("directed", "sparse"), [(False, True), (True, False)])
def test_the_loaders_batches_give_a_plain_batchs_results(make_job, kind, directed, sparse):
    model = QUIET | {"kind": kind, "skip": 0.5, "hops": 2}
    job = make_job(size=600, model=model, directed=directed, sparse=sparse, consistency=0)
    [step], network = FullGraphLoader(job).steps(0, 0), job.new_model(0)
    plain = Batch.around(job.problem.inputs, job.problem.train.nodes, job.hops)
    precomputed = [block.precomputed is not None for block in step.batch.blocks]
    assert sum(precomputed) == (kind == "gcn" and not sparse)
    outputs = network(step.batch), network(plain)
    torch.testing.assert_close(*outputs)
    weights = list(network.parameters())
    gradients = (torch.autograd.grad(y.square().sum(), weights) for y in outputs)
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)
