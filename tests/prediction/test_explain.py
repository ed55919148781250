import numpy as np
import pytest
import scipy.sparse as sp

from gcnpipe import Graph, NodeClassifier, NodeRegressor
from gcnpipe.nn.architectures import ARCHITECTURES
from gcnpipe.prediction.explain import Probe, explain
from gcnpipe.prediction.predictor import Predictor

MARK = 5


def trained(graph, folder, estimator=NodeClassifier, **settings):
    estimator(runs=1, **settings).fit(graph).save(folder)
    return Predictor.load(folder)


@pytest.fixture(scope="module")
def planted():
    """A node is `near` when one of its neighbours carries the word MARK. Other words are noise."""
    rng = np.random.default_rng(0)
    others = np.r_[rng.permutation(600), rng.permutation(600)]  # about four neighbours each
    links = sp.csr_array((np.ones(1200), (np.arange(1200) % 600, others)))
    links = ((links + links.T) > 0).astype(np.float32)
    words = rng.random((600, 12)) < 0.12
    marked = words[:, MARK]
    labels = np.where(links @ marked > 0, "near", "far")
    nodes = np.flatnonzero((links @ marked == 1) & (links.sum(1) >= 3) & ~marked)[:12]
    causes = [np.flatnonzero(links[[node]].toarray()[0] * marked)[0] for node in nodes]
    return Graph.from_matrices(links, words.astype(np.float32), labels), nodes, causes


@pytest.mark.parametrize("kind", ARCHITECTURES)
def test_it_finds_a_planted_cause(planted, kind, tmp_path):
    graph, nodes, causes = planted
    quiet = {"dropout": 0, "input_dropout": 0, "residual": False, "jumping": False}
    settings = quiet | {
        "kind": kind,
        "hops": 1,
        "teleport": 0,
        "consistency": 0,
        "select": "loss",
        "hidden": 16,
        "heads": 2,
        "layers": 1,
    }
    predictor = trained(graph, tmp_path, features="none", epochs=80, lr=0.05, **settings)
    found = [explain(predictor.latest, predictor.target, int(node))[0] for node in nodes]
    if kind == "mlp":
        assert not any(explanation.neighbours for explanation in found)
        return
    right = [(e, cause) for e, cause in zip(found, causes, strict=True) if e.followed.output == 1]
    assert len(right) >= 6
    assert np.mean([e.neighbours[0].number == cause for e, cause in right]) >= 0.9
    assert np.mean([e.features[0].number == MARK for e, _ in right]) >= 0.9


def test_on_cora_what_it_ranks_first_matters_more_than_a_random_pick(cora, tmp_path):
    predictor = trained(
        cora, tmp_path, recipe="kipf", features="sum", split={"strategy": "classic"}
    )
    rng, losses = np.random.default_rng(0), []
    degrees = np.diff(predictor.latest.inputs.adjacency.matrix.indptr) - 1
    for node in rng.choice(np.flatnonzero(degrees >= 4), 15, replace=False).tolist():
        [found] = explain(predictor.latest, predictor.target, node)
        probe = Probe(predictor.latest, predictor.target, node)
        present = probe.batch.features.pattern.columns.unique().numpy()
        links = np.setdiff1d(predictor.latest.inputs.adjacency.matrix[[node]].indices, node)
        outcomes = [*probe.without_links(np.array([found.neighbours[0].number, rng.choice(links)]))]
        outcomes += map(probe.without_feature, (found.features[0].number, rng.choice(present)))
        losses.append([found.value - p[found.followed.output] for p in outcomes])
    first_link, random_link, first_word, random_word = np.mean(losses, 0)
    assert first_link > max(3 * random_link, 0.02)
    assert first_word > max(3 * random_word, 0.02)


def ring(labels, features):
    nodes = np.arange(len(labels))
    links = sp.csr_array((np.ones(len(nodes)), (nodes, np.roll(nodes, 1))))
    return Graph.from_matrices(links, features.astype(np.float32), labels)


QUICK = {"kind": "sage", "features": "none", "epochs": 80, "lr": 0.05, "input_dropout": 0}


def test_a_number_is_explained_in_its_own_unit_and_a_fall_counts_as_a_cause(tmp_path):
    words = np.random.default_rng(0).random((400, 8)) < 0.3
    rents = 9e6 - 5e6 * words[:, 2] + 1e6 * words[:, 6]
    predictor = trained(ring(rents, words), tmp_path, NodeRegressor, **QUICK)
    [found] = explain(
        predictor.latest, predictor.target, int(np.flatnonzero(words[:, 2] & words[:, 6])[0])
    )
    assert found.value == pytest.approx(5e6, rel=0.2)
    assert [cause.number for cause in found.features[:2]] == [2, 6]
    assert found.value - found.features[0].without == pytest.approx(-5e6, rel=0.3)


def test_each_predicted_label_gets_its_own_cause_and_without_any_the_likeliest_does(tmp_path):
    words = np.random.default_rng(0).random((400, 8)) < 0.3
    predictor = trained(ring(words[:, :3].astype(int), words), tmp_path, **QUICK)
    two, none = ((words[:, :3] == row).all(1).argmax() for row in ([1, 0, 1], [0, 0, 0]))
    causes = {
        e.followed.output: e.features[0].number
        for e in explain(predictor.latest, predictor.target, int(two))
    }
    assert causes == {0: 0, 2: 2}
    [found] = explain(predictor.latest, predictor.target, int(none))
    assert found.followed.claim.startswith("has no label")
