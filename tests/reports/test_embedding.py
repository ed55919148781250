import numpy as np
import pytest
from scipy.spatial import KDTree

from gcnpipe.data.predictions import Predictions
from gcnpipe.reports import embedding, plots
from gcnpipe.reports.embedding import EmbeddingMap
from gcnpipe.tasks.classes.calibration import Calibration
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.presentation import Groups


def fit(scores, thresholds):
    ones = [1.0] * len(thresholds)
    calibration = Calibration(ones, 0, ones, thresholds, 0, 0.9)
    return EmbeddingMap.fit(
        scores, Classes(names=list(map(str, thresholds)), calibration=calibration)
    )


def clusters(size):
    centres = 8 * np.eye(3, dtype=np.float32)[np.arange(size) % 3]
    hidden = centres + np.random.default_rng(0).standard_normal((size, 3), np.float32)
    return Predictions(centres[None], hidden)


def test_a_sample_is_drawn_with_its_clusters_apart_and_the_same_each_time(monkeypatch, tmp_path):
    monkeypatch.setattr(embedding, "MAX_POINTS", 150)
    for name in "ab":
        fit(clusters(1000), [1 / 3] * 3).save(tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()

    drawn = EmbeddingMap.load(tmp_path / "a")
    assert len(set(drawn.nodes)) == 150
    assert np.array_equal(drawn.predicted, drawn.nodes % 3)
    nearest = KDTree(drawn.points).query(drawn.points, 2)[1][:, 1]
    assert np.mean(drawn.predicted[nearest] == drawn.predicted) > 0.95


@pytest.mark.parametrize("hidden", [np.zeros((30, 8)), np.arange(3.0)[:, None]])
def test_a_collapsed_or_tiny_layer_still_gives_a_map(hidden):
    drawn = fit(Predictions(np.zeros((1, len(hidden), 2)), hidden), [0.9, 0.1])
    assert drawn.predicted.all()  # by the threshold
    points = drawn.points
    assert points.shape == (len(hidden), 2)
    assert ((points >= 0) & (points <= 1)).all()


def test_the_legend_names_the_commonest_classes():
    predicted = np.r_[np.arange(200), 199]
    drawn = EmbeddingMap(np.arange(201), np.zeros((201, 2)), predicted)
    figure = drawn.figure(Groups("class", [f"_${number}$" for number in range(200)], predicted))
    names = [text.get_text() for text in figure.axes[0].get_legend().get_texts()]
    assert (names[0], len(names)) == ("_$199$", embedding.LEGEND_CLASSES)
    assert plots.png(figure).startswith(b"\x89PNG")


def test_each_of_many_classes_has_its_own_colour():
    assert len({embedding.class_colour(number) for number in range(200)}) == 200


def test_predicted_numbers_are_coloured_from_low_to_high(make_regression):
    results = make_regression()
    answers = results.answers(results.embedding_map.nodes)
    groups = results.target.groups(answers)
    assert (np.diff(groups.members[answers.predicted.argsort()]) >= 0).all()
    legend = results.embedding_map.figure(groups).axes[0].get_legend()
    assert [text.get_text() for text in legend.get_texts()] == groups.names
    assert legend.get_title().get_text() == "predicted number"
