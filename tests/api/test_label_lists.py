import numpy as np
import pandas as pd

from gcnpipe import Graph, NodeClassifier


def test_numbers_in_lists_come_back_as_numbers_in_order():
    has = np.random.default_rng(0).random((200, 3)) < 0.5
    nodes = pd.DataFrame(has + np.random.default_rng(1).normal(0, 0.3, has.shape), columns=[*"abc"])
    nodes["tags"] = [np.array([1, 2, 10])[row].tolist() for row in has]
    graph = Graph.from_frames(nodes, pd.DataFrame({"source": [0], "target": [1]}), label="tags")
    classifier = NodeClassifier(kind="mlp", epochs=60, runs=1).fit(graph)
    assert classifier.classes_.tolist() == [1, 2, 10]
    assert ((classifier.predict() == has).mean(0) > 0.8).all()
    assert (((classifier.predict_proba() > 0.5) == has).mean(0) > 0.8).all()
    assert "10" in classifier.predict_table()["predicted"].tolist()
