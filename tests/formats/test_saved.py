"""What earlier releases saved must still open, and answer as it did. Never rewrite these files.

Each version's folder holds a classifier of some of the example's accounts, a model of every kind
for the same graph, and their answers at the time. From version 2, the classifier is a blend, and
there are estimators for a number, for several labels, for several tables, for links and for
whole graphs.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, GraphClassifier, LinkPredictor, NodeClassifier, NodeRegressor
from gcnpipe.data.normalize import Inputs
from gcnpipe.models.gnn import GNNModel

VERSIONS = sorted(Path(__file__).parent.glob("version-*"))
every_version = pytest.mark.parametrize("folder", VERSIONS, ids=lambda path: path.name)


@every_version
def test_a_saved_classifier_gives_its_old_answers(folder):
    then = json.loads((folder / "answers.json").read_bytes())
    classifier = NodeClassifier.load(folder / "classifier")
    nodes, edges = pd.DataFrame(then["nodes"]), pd.DataFrame(then["edges"])
    new = Graph.from_frames(nodes, edges, known=classifier.ids_)
    np.testing.assert_allclose(classifier.predict_proba(new), then["new"], atol=1e-4)
    assert classifier.metrics_["accuracy"] == then["accuracy"]


@pytest.mark.parametrize("folder", VERSIONS[1:], ids=lambda path: path.name)
def test_saved_estimators_of_the_other_tasks_give_their_old_answers(folder):
    then = json.loads((folder / "answers.json").read_bytes())
    nodes, edges = pd.DataFrame(then["nodes"]), pd.DataFrame(then["edges"])
    regressor, tagger = (
        NodeRegressor.load(folder / "regressor"),
        NodeClassifier.load(folder / "tags"),
    )
    new = Graph.from_frames(nodes, edges, known=regressor.ids_)
    np.testing.assert_allclose(regressor.predict_interval(new), then["intervals"], rtol=1e-4)
    np.testing.assert_allclose(tagger.predict_proba(new), then["tags"], atol=1e-4)


@every_version
def test_saved_models_of_every_kind_give_their_old_logits(folder):
    inputs = Inputs.load(folder / "classifier/normalized")
    for kind, then in json.loads((folder / "answers.json").read_bytes())["logits"].items():
        now = GNNModel.load(folder / f"{kind}.safetensors").predict(inputs, np.arange(2)).outputs
        np.testing.assert_allclose(now.ravel(), then, atol=1e-4)


@pytest.mark.parametrize("folder", VERSIONS[1:], ids=lambda path: path.name)
def test_a_saved_model_of_several_tables_split_by_time_gives_its_old_answers(folder):
    then = json.loads((folder / "answers.json").read_bytes())
    fitted = NodeClassifier.load(folder / "linked")
    edges = {"payments": pd.DataFrame(then["payments"])}
    new = Graph.from_frames(None, edges, known=fitted.ids_, tables=fitted.tables_)
    table = fitted.predict_table(new, nodes="affected").set_index("id")
    assert table["p_yes"].to_dict() == pytest.approx(then["linked"], abs=1e-4)


@pytest.mark.parametrize("folder", VERSIONS[1:], ids=lambda path: path.name)
def test_saved_models_of_links_and_of_whole_graphs_give_their_old_answers(folder):
    then = json.loads((folder / "answers.json").read_bytes())
    scores = LinkPredictor.load(folder / "links").predict(then["pairs"])
    np.testing.assert_allclose(scores, then["links"], rtol=1e-3)
    fitted = GraphClassifier.load(folder / "graphs")
    atoms, bonds, graphs = (pd.DataFrame(then[name]) for name in ("atoms", "bonds", "molecules"))
    new = Graph.from_frames(atoms, bonds, graphs=graphs, known=fitted.ids_)
    np.testing.assert_allclose(fitted.predict_proba(new), then["graphs"], atol=1e-4)
