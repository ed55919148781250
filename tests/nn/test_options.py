"""Every option changes each kind that docs/method.md promises it to, and no other."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

from gcnpipe.core.errors import UserError
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.architectures import ARCHITECTURES, Architecture
from gcnpipe.nn.batch import CPU, Batch
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.params import ModelParams
from gcnpipe.training.fit import fit

ALL = set(ARCHITECTURES)
CHANGES = {
    "layers": (3, ALL - {"sgc"}),
    "hidden": (16, ALL - {"sgc"}),
    "dropout": (0.2, ALL - {"sgc"}),
    "input_dropout": (0.2, ALL),
    "node_dropout": (0.1, ALL),
    "skip": (0.7, ALL - {"mlp"}),
    "residual": (True, ALL - {"sgc"}),
    "jumping": (True, ALL - {"sgc"}),
    "norm": ("layer", ALL - {"sgc"}),
    "heads": (4, {"gat"}),
    "order": (2, {"cheb"}),
    "hops": (2, {"appnp", "grand", "sgc"}),
    "teleport": (0.4, {"appnp", "grand", "gcnii"}),
    "identity": (1.5, {"gcnii"}),
}


@pytest.mark.parametrize("option", [name for name in ModelParams().as_dict() if name != "kind"])
def test_an_option_changes_the_kinds_that_it_is_for(make_job, option):
    def logits(**model):
        job = make_job(size=60, model=model)
        batch = Batch.around(job.problem.inputs, np.arange(60), job.hops)
        return job.new_model(0)(batch, DropoutMasks([0], CPU))

    value, kinds = CHANGES[option]
    changed = {k for k in ALL if not logits(kind=k).equal(logits(kind=k, **{option: value}))}
    assert changed == kinds


def test_sgc_with_a_skip_is_its_formula(make_job):
    job = make_job(size=60, sparse=False, model={"kind": "sgc", "hops": 2, "skip": 0.3})
    model, x = job.new_model(0), torch.tensor(job.problem.inputs.features)
    a = torch.tensor(job.problem.inputs.adjacency.matrix.toarray())
    own, weight, bias = model.parameters()
    expected = a @ a @ (x @ weight + bias) + 0.3 * x @ own
    torch.testing.assert_close(model(Batch.around(job.problem.inputs, np.arange(60), 2)), expected)


@pytest.mark.parametrize(
    ("model", "message"),
    [({"kind": "saeg"}, "Did you mean 'sage'"), ({"kind": "gat", "hidden": 12}, "model.heads")],
)
def test_a_network_that_cannot_be_built_is_refused(make_job, model, message):
    with pytest.raises(UserError, match=message):
        fit(make_job(model=model))


def test_the_manuals_new_model_trains_and_is_saved(make_job, monkeypatch, tmp_path):
    page = (Path(__file__).parents[2] / "docs/method.md").read_text("utf-8")
    file, line = re.findall(r"```python\n(.*?)```", page.split("## Adding a model")[1], re.S)[:2]
    names = {"Architecture": Architecture}
    exec(file, names)
    [(kind, architecture)] = eval(f"{{{line}}}", names).items()
    monkeypatch.setitem(ARCHITECTURES, kind, architecture)

    for sampling in "auto", "always":
        model = {"kind": kind, "skip": 0.5, "input_dropout": 0}
        job = make_job(model=model, directed=True, sampling=sampling, steps=1, consistency=0)
        model = GNNModel(job.model, job.params).fit(job.problem)
        assert max(epoch.validation_score for epoch in model.trained.curves) > 0.7
    model.save(tmp_path / "model")
    assert GNNModel.load(tmp_path / "model").params.kind == kind
