import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness

from gcnpipe.data.predictions import Predictions
from gcnpipe.reports import colours, embedding, plots
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.presentation import Groups


def fit(scores):
    return EmbeddingMap.fit(scores, np.arange(len(scores)))


def clusters(size):
    centres = 8 * np.eye(3, dtype=np.float32)[np.arange(size) % 3]
    hidden = centres + np.random.default_rng(0).standard_normal((size, 3), np.float32)
    return Predictions(centres[None], hidden)


def test_a_sample_is_drawn_with_its_clusters_apart_and_the_same_each_time(monkeypatch, tmp_path):
    monkeypatch.setattr(embedding, "MAX_POINTS", 150)
    for name in "ab":
        fit(clusters(1000)).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()

    drawn = EmbeddingMap.load(tmp_path / "a")
    assert len(set(drawn.nodes)) == 150
    nearest = KDTree(drawn.points).query(drawn.points, 2)[1][:, 1]
    assert np.mean(drawn.nodes[nearest] % 3 == drawn.nodes % 3) > 0.95


@pytest.mark.parametrize("hidden", [np.zeros((30, 8)), np.arange(3.0)[:, None]])
def test_a_collapsed_or_tiny_layer_still_gives_a_map(hidden):
    drawn = fit(Predictions(np.zeros((1, len(hidden), 2)), hidden))
    points = drawn.points
    assert points.shape == (len(hidden), 2)
    assert ((points >= 0) & (points <= 1)).all()


def test_the_legend_names_the_commonest_classes():
    predicted = np.r_[np.arange(200), 199]
    figure = plots.embedding(
        np.zeros((201, 2)), Groups("class", [f"_${number}$" for number in range(200)], predicted)
    )
    names = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert (names[0], len(names)) == ("_$199$", colours.LEGEND_CLASSES)
    assert plots.png(figure).startswith(b"\x89PNG")


def test_each_of_many_classes_has_its_own_colour():
    assert len({colours.class_colour(number) for number in range(200)}) == 200


def test_predicted_numbers_are_coloured_from_low_to_high(make_regression):
    results = make_regression()
    answers = results.answers(results.embedding_map.nodes)
    groups = results.target.groups(answers)
    assert (np.diff(groups.members[answers.predicted.argsort()]) >= 0).all()
    legend = plots.embedding(results.embedding_map.points, groups).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == groups.names
    assert legend.get_title().get_text() == "predicted number"


def test_neighbours_on_the_map_are_true_neighbours():
    digits = load_digits().data[:500].astype(np.float32)
    assert trustworthiness(digits, embedding.tsne(digits), n_neighbors=10) > 0.98
