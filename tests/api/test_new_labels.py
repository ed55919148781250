"""Labels that become known after the fit are read as the fitted ones were."""

import numpy as np
import pandas as pd
import pytest

from gcnpipe import Graph, NodeClassifier, NodeRegressor
from gcnpipe.core.errors import UserError

RNG = np.random.default_rng(0)
HAS = pd.DataFrame(RNG.random((200, 3)) < 0.5, columns=["sport", "art", "news"]).astype(int)
EDGES = pd.DataFrame(RNG.integers(200, size=(600, 2)), columns=["source", "target"])


def fit(estimator, labels, **reading):
    nodes = labels.assign(id=range(200), size=RNG.normal(size=200))
    graph = Graph.from_frames(nodes, EDGES, label=list(labels), **reading)
    return estimator(kind="mlp", epochs=2, runs=1).fit(graph)


def read(estimator, labels):
    return estimator._news(None, labels).labels.targets.tolist()


@pytest.fixture(scope="module")
def by_columns():
    return fit(NodeClassifier, HAS)


@pytest.fixture(scope="module")
def counter():
    counts = np.r_[np.arange(190) % 30, [-999] * 10]
    return fit(NodeRegressor, pd.DataFrame({"count": counts}), unlabelled=[-999])


@pytest.mark.filterwarnings("ignore:Labels that replace")
class TestNewLabels:
    @pytest.mark.parametrize(
        "labels",
        [pd.DataFrame({"Art": [1, 1], "news": [0, 1], "sport": 0}), pd.Series(["art", "art|news"])],
    )
    def test_they_go_by_name(self, by_columns, labels):
        assert read(by_columns, labels) == [[0, 1, 0], [0, 1, 1]]

    def test_a_missing_column_is_named(self, by_columns):
        with pytest.raises(UserError, match="one for each of sport, art, news"):
            read(by_columns, pd.DataFrame({"art": [1], "news": [0]}))

    @pytest.mark.parametrize("mark", "/+ ")
    def test_one_cell_shows_its_separator(self, by_columns, mark):
        assert read(by_columns, pd.Series([f"sport{mark}news"])) == [[1, 0, 1]]

    def test_a_repeated_nine_is_a_number(self, counter):
        assert read(counter, pd.Series([1, 2, 4, 9, 9])) == [1, 2, 4, 9, 9]

    def test_the_fitted_marker_holds_after_saving(self, counter, tmp_path):
        counter.save(tmp_path)
        assert read(NodeRegressor.load(tmp_path), pd.Series([5, -999])) == [5]

    def test_another_marker_is_refused(self, counter):
        with pytest.raises(UserError, match="9999 lies far from"):
            read(counter, pd.Series([9999]))


def test_nodes_that_only_an_update_has_need_one(counter):
    assert len(counter.predict_table(nodes="all")) == 200
    with pytest.raises(UserError, match="needs an update"):
        counter.predict_table(nodes="affected")
