"""Most tests stand a toy in for the library, so that they need neither the extra nor a model."""

import json
import shutil
import sys
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, NodeClassifier
from gcnpipe.cli.init import init
from gcnpipe.core.errors import UserError
from gcnpipe.data.params import PrepareParams
from gcnpipe.features.text import embed as embedding
from gcnpipe.features.text.embed import embed
from gcnpipe.features.text.store import cache_folder, pin
from gcnpipe.inputs.read import read_graph
from gcnpipe.project import examine
from gcnpipe.steps import prepare as prepare_step

COMMIT = "c0ffee" + "0" * 34
TOPICS = {"bird": "a wren sings in the hedge", "boat": "the ferry leaves from dock"}
NODES = pd.DataFrame(
    [
        (f"{topic}{i}", f"{text} {i % 5}", topic)
        for topic, text in TOPICS.items()
        for i in range(30)
    ],
    columns=["id", "note", "topic"],
)
EDGES = pd.DataFrame({"source": NODES.id[:-1].to_numpy(), "target": NODES.id[1:].to_numpy()})


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("GCNPIPE_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    embedding._load.cache_clear()


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A model that counts letters, in the folder `letters`. It lists the texts that it is given."""
    folder, seen = tmp_path / "letters", []
    folder.mkdir()
    (folder / "model.safetensors").write_text("weights")

    class Letters:
        def __init__(self, path, trust_remote_code, model_kwargs, **_):
            assert not trust_remote_code and model_kwargs["use_safetensors"]

        def float(self):
            return self

        def encode(self, texts, **_):
            seen.extend(texts)
            counts = np.array([[text.count(letter) for letter in "aenorsy0"] for text in texts])
            return counts / np.linalg.norm(counts, axis=1, keepdims=True)

    library = SimpleNamespace(SentenceTransformer=Letters, __spec__=ModuleSpec("toy", None))
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    return SimpleNamespace(folder=folder, seen=seen)


@pytest.fixture
def hub(toy, tmp_path, monkeypatch):
    """A Hub client that knows one model. It lists the requests that would leave the machine."""
    requests = []

    def snapshot_download(name, revision, allow_patterns, local_files_only):
        if not local_files_only:
            requests.append((name, revision))
        if local_files_only or name != "acme/letters":
            raise OSError("404 Not Found\nand much more")
        return shutil.copytree(toy.folder, tmp_path / "hub" / COMMIT, dirs_exist_ok=True)

    client = SimpleNamespace(snapshot_download=snapshot_download)
    monkeypatch.setitem(sys.modules, "huggingface_hub", client)
    monkeypatch.delenv("GCNPIPE_OFFLINE")
    return requests


def test_each_text_is_embedded_once_and_a_blank_is_zeros(toy, graph, prepare):
    params = PrepareParams(columns={"x": "text"}, text_model="letters")
    first = prepare(graph({"x": ["dry sea", None, "an oar", " dry sea ", ""]}), params)
    again = prepare(graph({"x": ["an oar", "yes", "dry sea"]}), params)
    assert len(toy.seen) == len(set(toy.seen)) and {"an oar", "yes", "dry sea"} <= set(toy.seen)
    rows, more = (np.asarray(p.features @ np.eye(8, dtype="f")) for p in (first, again))
    assert np.linalg.norm(rows, axis=1) == pytest.approx([1, 0, 1, 1, 0])
    np.testing.assert_array_equal(rows[[2, 3]], more[[0, 2]])
    assert first.encoders.names[-1] == "x: embedding 7"


def test_init_pins_a_folder_and_prepare_embeds_nothing_again(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(examine, "_gate", lambda choices: {})
    files = {"nodes": tmp_path / "n.csv", "edges": tmp_path / "e.csv"}
    NODES.to_csv(files["nodes"], index=False)
    EDGES.to_csv(files["edges"], index=False)
    lists = {role: [path] for role, path in files.items()}
    init(tmp_path / "project", **lists, label=["topic"], text_model="letters")
    monkeypatch.chdir(tmp_path / "project")
    params = PrepareParams.load()
    assert params.text_model.startswith("../letters@sha256-")
    toy.seen.clear()
    features = prepare_step(read_graph(files, params)).features
    assert features.shape == (60, 8) and not toy.seen

    shutil.rmtree(tmp_path / "cache")  # as on a teammate's machine
    np.testing.assert_array_equal(prepare_step(read_graph(files, params)).features, features)


def test_a_saved_model_predicts_new_nodes_after_the_folder_is_gone(toy, tmp_path):
    graph = Graph.from_frames(NODES, EDGES, label="topic", text_model="letters")
    NodeClassifier(kind="gcn", epochs=30, runs=1).fit(graph).save("saved")
    shutil.rmtree(toy.folder)
    model = NodeClassifier.load("saved")
    new = pd.DataFrame({"id": ["p", "q"], "note": ["a ferry for every dock", "nine wrens sing"]})
    assert list(model.predict(Graph.from_frames(new, known=model.ids_))) == ["boat", "bird"]
    assert len(model.predict(Graph.from_frames(new.assign(note=None), known=model.ids_))) == 2


def test_a_model_is_suggested_only_for_text_that_has_none(toy, graph, prepare):
    text = graph({"note": NODES.note.tolist()})
    assert "--text-model" in prepare(text).hints()[0]
    assert not prepare(text, PrepareParams(text_model="letters")).hints()
    assert not prepare(graph({"size": [1.5, 2.5, 4]})).hints()


def test_a_model_without_text_is_refused(toy, graph, prepare):
    with pytest.raises(UserError, match="no column of the nodes is text"):
        prepare(graph({"size": [1.5, 2.5, 4]}), PrepareParams(text_model="letters"))


def test_a_changed_folder_is_another_model(toy, tmp_path):
    before = pin("letters")
    embed(["an oar"], before)
    (toy.folder / "model.safetensors").write_text("other weights")
    embed(["an oar"], "letters")
    assert toy.seen == ["an oar"] * 2
    shutil.rmtree(tmp_path / "cache")
    with pytest.raises(UserError, match="has changed since it was pinned"):
        pin(before)


def test_a_hub_model_is_pinned_and_fetched_once(hub, tmp_path):
    pinned = pin("acme/letters")
    assert pin(pinned) == pinned == f"acme/letters@{COMMIT}" and len(hub) == 1
    shutil.rmtree(tmp_path / "cache")
    pin(pinned)
    assert hub[1] == ("acme/letters", COMMIT)


def test_a_missing_model_is_one_line(hub):
    with pytest.raises(UserError, match=r"'acme/typo' is no folder.*\(404 Not Found\)"):
        pin("acme/typo")


def test_offline_asks_no_server(hub, monkeypatch):
    monkeypatch.setenv("GCNPIPE_OFFLINE", "1")
    with pytest.raises(UserError, match="GCNPIPE_OFFLINE"):
        pin("acme/letters")
    assert not hub


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(UserError, match=r"pip install '.\[text\]'"):
        pin("letters")


def test_the_library_is_shown_no_pickle_and_no_code(toy):
    (toy.folder / "2_Dense").mkdir()
    for name in ["pytorch_model.bin", "modeling.py", "2_Dense/pytorch_model.bin"]:
        (toy.folder / name).write_text("anything")
    copy = cache_folder(pin("letters")) / "model"
    assert [path.name for path in copy.rglob("*")] == ["model.safetensors"]
    (toy.folder / "model.safetensors").unlink()
    with pytest.raises(UserError, match=r"no \.safetensors weights"):
        pin("letters")


def test_a_module_outside_the_model_is_refused(toy):
    (toy.folder / "modules.json").write_text(json.dumps([{"path": "../elsewhere"}]))
    with pytest.raises(UserError, match="outside its folder"):
        embed(["an oar"], "letters")


def test_a_damaged_cache_is_named(toy):
    (cache_folder(pin("letters")) / "embeddings.sqlite").write_text("not a database" * 20)
    with pytest.raises(UserError, match="only a cache: delete it"):
        embed(["an oar"], "letters")


@pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the `text` extra")
def test_the_real_library_embeds_and_runs_no_code_of_the_model(tmp_path):
    from sentence_transformers import SentenceTransformer
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "wren", "ferry"]
    sizes = {"hidden_size": 12, "intermediate_size": 12, "num_hidden_layers": 1}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained("bert")
    BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained("bert")
    model = SentenceTransformer("bert", local_files_only=True, device="cpu")
    model.save("tiny", create_model_card=False)
    texts = ["wren ferry wren", "ferry"]
    expected = model.encode(texts, normalize_embeddings=True)
    np.testing.assert_allclose(embed(texts, "tiny"), expected, atol=1e-5)

    (tmp_path / "tiny/own.py").write_text("open('ran', 'w')")
    modules = [{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]
    (tmp_path / "tiny/modules.json").write_text(json.dumps(modules))
    with pytest.raises(UserError, match="no code of its own"):
        embed(texts, "tiny")
    assert not (tmp_path / "ran").exists()
