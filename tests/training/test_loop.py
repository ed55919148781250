import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.nn.functional import cross_entropy

from gcnpipe.core.errors import UserError
from gcnpipe.models.gnn import Ensemble
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.layers import LAYERS
from gcnpipe.training.fit import fit
from gcnpipe.training.loaders import FullGraphLoader
from gcnpipe.training.logs import summarize
from gcnpipe.training.loop import Run

QUIET = {"dropout": 0, "input_dropout": 0, "node_dropout": 0}


@pytest.mark.parametrize("consistency", [0, 2])
@pytest.mark.parametrize("sparse", [True, False])
def test_training_equals_a_plain_torch_loop(make_task, consistency, sparse):
    """The pruned rows, the losses' own gradients and the bare Adam kernel change nothing."""
    options = {
        "consistency": consistency,
        "confidence": 0.36,
        "warmup": 2,
        "weight_decay": 5e-4,
        "temperature": 0.5,
        "layer_decay": 0.01,
    }
    task = make_task(sparse=sparse, model=QUIET, class_weights="balanced", **options)
    task = replace(task, train=type(task.train)(task.train.nodes[:8], task.train.targets[:8]))
    run, plain = Run(FullGraphLoader(task), 0), task.new_model(0)
    groups = [{"params": plain.frame.parameters()}]
    groups.append({"params": plain.layers.parameters(), "weight_decay": 0.01})
    adam = torch.optim.Adam(groups, 0.01, weight_decay=5e-4)
    batch = Batch.around(task.inputs, np.arange(240), 2)
    labels = torch.tensor(task.train.targets)
    for epoch in range(8):
        run.epoch()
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


def test_training_stops_early_and_restores_the_best_epoch(make_task):
    trained = fit(make_task(epochs=500, patience=7))
    accuracies = [epoch.validation_accuracy for epoch in trained.curves]
    assert len(accuracies) == trained.best_epoch + 7 < 500
    assert summarize(trained)["validation"]["accuracy"] == pytest.approx(max(accuracies), abs=1e-6)


def test_each_run_of_an_ensemble_is_the_single_run_of_its_seed(make_task):
    together = fit(make_task(runs=3))
    task = make_task()
    alone = fit(replace(task, params=task.params.replace(seed=2)))
    np.testing.assert_array_equal(together.scores.outputs[2], alone.scores.outputs[0])
    assert not np.array_equal(*together.scores.outputs[:2])
    assert set(summarize(together)["runs"]["accuracy"]) == {"mean", "std"}


def test_a_nan_loss_stops_the_run_with_its_likely_cause(make_task):
    with pytest.raises(UserError, match=r"NaN.*train\.lr"):
        fit(make_task(lr=1e9, model={"layers": 6}))


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_without_a_gpu_auto_takes_the_cpu_and_cuda_is_an_error(make_task):
    assert make_task(device="auto").device.type == "cpu"
    with pytest.raises(UserError, match="no GPU"):
        fit(make_task(device="cuda"))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("kind", ["gcn", "gat", "sage"])
@pytest.mark.parametrize(("sparse", "sampling"), [(True, "auto"), (False, "always")])
def test_a_gpu_run_repeats_exactly_and_loads_on_a_cpu(make_task, kind, sparse, sampling, tmp_path):
    model = {"kind": kind} | ({} if sparse else {"input_dropout": 0, "node_dropout": 0})
    task = make_task(device="cuda", model=model, sparse=sparse, sampling=sampling)
    trained = fit(task)
    np.testing.assert_array_equal(trained.scores.outputs, fit(task).scores.outputs)
    trained.ensemble.save(tmp_path / "model")
    on_cpu = Ensemble.load(tmp_path / "model").logits(task.inputs, np.arange(240))
    np.testing.assert_allclose(on_cpu, trained.scores.outputs, atol=1e-4)


def test_a_damaged_or_newer_model_file_is_refused(make_task, tmp_path):
    path = tmp_path / "model"
    fit(make_task(epochs=1)).ensemble.save(path)
    save_file(load_file(path), tmp_path / "newer", {"gcnpipe": json.dumps({"format_version": 99})})
    with pytest.raises(UserError, match="newer gcnpipe"):
        Ensemble.load(tmp_path / "newer")
    (tmp_path / "cut").write_bytes(path.read_bytes()[:-50])
    with pytest.raises(UserError, match="damaged"):
        Ensemble.load(tmp_path / "cut")


@pytest.mark.parametrize("kind", LAYERS)
@pytest.mark.parametrize("directed", [False, True])
def test_the_feeds_batches_give_a_plain_batchs_outputs_and_gradients(make_task, kind, directed):
    model = {"kind": kind, "skip": 0.5, "hops": 2}
    task = make_task(size=3000, model=model, directed=directed, consistency=0)
    [step], stack = FullGraphLoader(task).steps(0, 0), task.new_model(0)
    plain = Batch.around(task.inputs, task.train.nodes, task.hops)
    assert not task.hops or step.batch.sources.tolist() != plain.sources.tolist()  # sorted by size
    outputs = stack(step.batch), stack(plain)
    torch.testing.assert_close(*outputs)
    gradients = (torch.autograd.grad(y.square().sum(), list(stack.parameters())) for y in outputs)
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-4)
