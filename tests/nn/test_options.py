"""Every option changes each kind that docs/method.md promises it to, and no other."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

from gcnpipe.models.gnn import Ensemble
from gcnpipe.nn.batch import CPU, Batch
from gcnpipe.nn.kernels.dropout import DropoutMasks
from gcnpipe.nn.layers import LAYERS
from gcnpipe.nn.params import ModelParams

ALL = set(LAYERS)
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
def test_an_option_changes_the_kinds_that_it_is_for(make_task, option):
    def logits(**model):
        task = make_task(size=60, model=model)
        batch = Batch.around(task.inputs, np.arange(60), task.hops)
        return task.new_model(0)(batch, DropoutMasks([0], CPU))

    value, kinds = CHANGES[option]
    changed = {k for k in ALL if not logits(kind=k).equal(logits(kind=k, **{option: value}))}
    assert changed == kinds


def test_sgc_with_a_skip_is_its_formula(make_task):
    task = make_task(size=60, sparse=False, model={"kind": "sgc", "hops": 2, "skip": 0.3})
    model, x = task.new_model(0), torch.tensor(task.inputs.features)
    a = torch.tensor(task.inputs.adjacency.matrix.toarray())
    weight, bias, own = model.parameters()
    expected = a @ a @ (x @ weight + bias) + 0.3 * x @ own
    torch.testing.assert_close(model(Batch.around(task.inputs, np.arange(60), 2)), expected)


@pytest.mark.parametrize(
    ("model", "ignored"),
    [
        ({"kind": "sgc"}, {"skip": 2}),
        ({"kind": "appnp", "norm": "layer"}, {"skip": 0.1}),
        ({"kind": "grand"}, {"skip": 1, "norm": "layer"}),
        ({"kind": "grand", "layers": 3, "norm": "layer"}, {"skip": 1}),
        ({"kind": "grand", "residual": True, "norm": "batch"}, {}),
        ({"kind": "gcn", "skip": 1}, {}),
    ],
)
def test_options_that_version_1_ignored_stay_off_in_its_files(make_task, tmp_path, model, ignored):
    task = make_task(size=60, model=model)
    then = Ensemble([task.new_model(0)], task.classes, {})
    about = {"format_version": 1, "classes": task.classes, "features": 30, "directed": False}
    about |= {"runs": 1, "model": model | ignored, "train": {}}
    weights = torch.nn.ModuleList(then.runs).state_dict()
    save_file(weights, tmp_path / "old", {"gcnpipe": json.dumps(about)})

    Ensemble.load(tmp_path / "old").save(tmp_path / "new")
    for name in "old", "new":
        now = Ensemble.load(tmp_path / name).logits(task.inputs, np.arange(60))
        np.testing.assert_array_equal(now, then.logits(task.inputs, np.arange(60)))
