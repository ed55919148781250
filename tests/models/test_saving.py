import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from gcnpipe.core.errors import UserError
from gcnpipe.models.gnn import GNNModel
from gcnpipe.nn.batch import Batch


def test_a_damaged_or_newer_model_file_is_refused(make_job, tmp_path):
    job, path = make_job(epochs=1), tmp_path / "model"
    GNNModel(job.model, job.params).fit(job.problem).save(path)
    save_file(load_file(path), tmp_path / "newer", {"gcnpipe": json.dumps({"format_version": 99})})
    with pytest.raises(UserError, match="newer gcnpipe"):
        GNNModel.load(tmp_path / "newer")
    (tmp_path / "cut").write_bytes(path.read_bytes()[:-50])
    with pytest.raises(UserError, match="damaged"):
        GNNModel.load(tmp_path / "cut")


@pytest.mark.parametrize(
    ("model", "ignored", "output"),
    [
        ({"kind": "sgc"}, {"skip": 2}, 0),
        ({"kind": "appnp", "norm": "layer"}, {"skip": 0.1}, 0),
        ({"kind": "grand"}, {"skip": 1, "norm": "layer"}, 11),
        ({"kind": "grand", "layers": 3, "norm": "layer", "hops": 1}, {"skip": 1}, 2),
        ({"kind": "grand", "residual": True, "norm": "batch"}, {}, 11),
        ({"kind": "sage", "skip": 1, "jumping": True}, {}, 1),
        ({"kind": "gcn", "skip": 1}, {}, 0),
    ],
)
def test_a_version_1_file_keeps_its_answers(make_job, tmp_path, model, ignored, output):
    """It had other tensor names, and no weights for the options that it ignored."""
    job, nodes = make_job(size=60, model=model), np.arange(60)
    then, inputs, weights = job.new_model(0), job.problem.inputs, {}
    for name, tensor in then.state_dict().items():
        name = name.replace("input.", "frame.0.").replace("output.", f"frame.{output}.")
        weights["0." + name.replace("root_weight", "own")] = tensor
    about = {"format_version": 1, "classes": [*"abc"], "features": 30, "directed": False}
    about |= {"runs": 1, "model": model | ignored, "train": {}}
    save_file(weights, tmp_path / "old", {"gcnpipe": json.dumps(about)})

    GNNModel.load(tmp_path / "old").save(tmp_path / "new")
    with torch.no_grad():
        expected = then(Batch.around(inputs, nodes, then.hops))
    for name in "old", "new":
        [now] = GNNModel.load(tmp_path / name).predict(inputs, nodes).outputs
        np.testing.assert_array_equal(now, expected)
