"""100 new nodes on the 169k graph, with the model loaded, against a full pass."""

import time
from statistics import median

import numpy as np

from benchmarks import datasets
from gcnpipe.core.scoring import softmax
from gcnpipe.evaluation.calibration import CalibrateParams, Calibration
from gcnpipe.graph.graph import Graph
from gcnpipe.graph.part import Part
from gcnpipe.models.params import ModelParams
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.preprocessing.normalize import NormalizeParams, normalize
from gcnpipe.training.ensemble import train
from gcnpipe.training.params import TrainParams
from gcnpipe.training.recipes import RECIPES

NEW = 100
MODELS = {"`init`'s 2 x 64": RECIPES["general"].model, "3 x 256": {"layers": 3, "hidden": 256}}


def compare(model: dict) -> tuple[float, float, float]:
    """The last nodes, whose numbers say nothing of their degrees, arrive after training."""
    data, params = datasets.load("169k"), NormalizeParams(features="none")
    graph, known = data.graph, len(data.graph) - NEW
    old = graph.edges.max(1) < known
    inputs = normalize(graph.edges[old], None, data.features[:known], params)
    parts = [Part(nodes, graph.labels[nodes]) for nodes in np.split(np.arange(2000), 2)]
    settings = ModelParams.parse(model), TrainParams(epochs=2, consistency=0)
    trained = train(inputs, *parts, graph.classes, *settings)
    calibration = Calibration.fit(trained.scores, parts[1], CalibrateParams())
    predictor = Predictor(trained.ensemble, calibration, inputs, data.encoders, graph.ids[:known])
    new = Graph(
        graph.ids[known:],
        graph.edges[~old],
        graph.labels[known:],
        [],
        features=graph.features[known:],
    )

    rounds = []
    for _ in range(7):
        start = time.perf_counter()
        ours = predictor.classify(new)
        classified = time.perf_counter()
        whole = normalize(graph.edges, None, data.features, params)
        normalized = time.perf_counter()
        logits = trained.ensemble.logits(whole, np.arange(len(graph)))
        rounds.append(np.diff([start, classified, normalized, time.perf_counter()]))
    np.testing.assert_allclose(ours, calibration.apply(softmax(logits[0, known:])), atol=1e-4)
    return tuple(map(median, zip(*rounds, strict=True)))


def main() -> None:
    print("\n| model | new nodes, ms | normalising, ms | full pass, ms | ratio | pass alone |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, model in MODELS.items():
        ours, scale, full = times = compare(model)
        cells = " | ".join(f"{1e3 * t:.1f}" for t in times)
        print(f"| {name} | {cells} | **{(scale + full) / ours:.1f}x** | {full / ours:.1f}x |")


if __name__ == "__main__":
    main()
