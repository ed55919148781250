from pathlib import Path

import pytest

from gcnpipe.context.params import ContextParams
from gcnpipe.core.errors import UserError
from gcnpipe.core.params import read_params, update_params
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.data.params import PrepareParams
from gcnpipe.evaluation.gate import GateParams
from gcnpipe.inputs.sources.params import DataParams
from gcnpipe.models.params import BlendParams
from gcnpipe.nn.params import ModelParams
from gcnpipe.settings.search.search import TuneParams
from gcnpipe.tasks.params import CalibrateParams, FoldsParams
from gcnpipe.tasks.splits import SplitParams
from gcnpipe.training.params import TrainParams

SECTIONS = [DataParams, PrepareParams, NormalizeParams, SplitParams, ModelParams, TrainParams]
SECTIONS += [ContextParams, BlendParams, CalibrateParams, FoldsParams, TuneParams, GateParams]


def test_params_yaml_lists_every_option_and_no_other():
    listed = read_params(Path(__file__).parents[2] / "params.yaml")
    assert {name: list(keys) for name, keys in listed.items()} == {
        schema.section: list(schema().as_dict()) for schema in SECTIONS
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("train: {epoch: 3}", "train.epoch is not an option. Did you mean 'epochs'"),
        ("train: {lr: -1}", "train.lr cannot be -1"),
        ("train: {lr: .nan}", "train.lr cannot be nan"),
        ("train: {epochs: 2.5}", "train.epochs cannot be 2.5"),
        ("train: {device: cdua}", "Did you mean 'cuda'"),
        ("trian: {}", "no 'train:' section"),
        ("train: {}\ntraining: {lr: 1}", "'training:' at the top level"),
        ("train: {}\nepochs: 5", "'epochs:' at the top level.*under 'train:'"),
        ("train: {lr: [", "not valid YAML"),
        ("", "must hold sections"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        TrainParams.load(tmp_path / "params.yaml")


def test_numbers_are_read_as_dvc_reads_them(tmp_path):
    (tmp_path / "params.yaml").write_text("train: {lr: 1e-05, weight_decay: 5e-4, epochs: 10.0}")
    params = TrainParams.load(tmp_path / "params.yaml")
    assert (params.lr, params.weight_decay, params.epochs) == (0.00001, 0.0005, 10)


def test_an_update_keeps_comments_and_text(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text("# top\nprepare:\n  id: null  # which\n  label: null\n")
    update_params({"prepare": {"id": "007"}}, path)
    assert path.read_text() == "# top\nprepare:\n  id: '007' # which\n  label: null\n"


def test_a_users_own_params_pass(tmp_path):
    path = tmp_path / "params.yaml"
    path.write_text((Path(__file__).parents[2] / "params.yaml").read_text() + "export: {to: s3}\n")
    assert [type(schema.load(path)) for schema in SECTIONS] == SECTIONS


def test_the_entry_at_fault_is_named():
    with pytest.raises(UserError, match=r"columns\.sum cannot be 'numbr'. Did you mean 'number'"):
        PrepareParams.parse({"columns": {"age": "number", "sum": "numbr"}})


@pytest.mark.parametrize("schema", SECTIONS)
def test_deleted_keys_take_the_repositorys_values(tmp_path, schema):
    (tmp_path / "params.yaml").write_text(f"{schema.section}:\n")
    assert schema.load(tmp_path / "params.yaml") == schema.load(
        Path(__file__).parents[2] / "params.yaml"
    )
