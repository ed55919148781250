"""100 new nodes on the 169k graph, with the model loaded, against a full pass."""

import time
from functools import partial
from statistics import median
from timeit import timeit

import numpy as np

from benchmarks import datasets
from gcnpipe.data.examples import Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.nn.params import ModelParams
from gcnpipe.prediction.predictor import Predictor
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.formulas import softmax
from gcnpipe.training.fit import train
from gcnpipe.training.params import TrainParams

NEW, ROUNDS, CALLS = 100, 7, 5
MODELS = {"`init`'s 2 x 64": RECIPES["general"].model, "3 x 256": {"layers": 3, "hidden": 256}}
PARAMS = NormalizeParams(features="none")


def arriving(graph: Graph, known: int, start: int) -> Graph:
    """The nodes from `start`, numbered straight after the `known` ones, with their edges."""
    rows = slice(start, start + NEW)
    new = (start <= graph.edges) & (graph.edges < rows.stop)
    edges = np.where(new, graph.edges - (start - known), graph.edges)
    edges = edges[new.any(1) & (new | (graph.edges < known)).all(1)]
    return Graph(graph.ids[rows], edges, graph.labels[rows], [], features=graph.features[rows])


def compare(model: dict) -> list[float]:
    """Seconds for a lone call, the first of many, a later one, normalising, and a full pass.

    The last nodes, whose numbers say nothing of their degrees, arrive after training, each once.
    """
    data = datasets.load("169k")
    graph, known = data.graph, len(data.graph) - NEW * ROUNDS * CALLS
    edges, features = graph.edges[graph.edges.max(1) < known], data.features[:known]
    inputs = normalize(edges, None, features, PARAMS)
    parts = [Examples(nodes, graph.labels[nodes]) for nodes in np.split(np.arange(2000), 2)]
    settings = ModelParams.parse(model), TrainParams(epochs=2, consistency=0)
    trained = train(inputs, *parts, graph.classes, *settings)
    calibration = Calibration.fit(trained.scores, parts[1], CalibrateParams())
    predictor = Predictor(trained.ensemble, calibration, inputs, data.encoders, graph.ids[:known])
    groups = [arriving(graph, known, start) for start in range(known, len(graph), NEW)]

    calls, passes = [], []
    for number, new in enumerate(groups, 1):
        start = time.perf_counter()
        ours = predictor.classify(new)
        calls.append(time.perf_counter() - start)
        if number % CALLS == 0:
            enlarged = np.r_[edges, new.edges], None, np.r_[features, new.features]
            start = time.perf_counter()
            whole = normalize(*enlarged, PARAMS)
            normalizing = time.perf_counter() - start
            for _ in range(2):  # the second finds its memory ready, as the later calls do
                start = time.perf_counter()
                [logits] = trained.ensemble.logits(whole, np.arange(known + NEW))
            passes.append((normalizing, time.perf_counter() - start))
            np.testing.assert_allclose(ours, calibration.apply(softmax(logits[known:])), atol=1e-5)
    lone = [timeit(partial(predictor.classify, new, once=True), number=1) for new in groups]
    return [median(lone), calls[0], median(calls[1:]), *np.median(passes, 0)]


def main() -> None:
    print("\n| model | lone | first | later | normalising | full pass | ratio | with normalising |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, model in MODELS.items():
        *_, ours, scale, full = times = compare(model)
        cells = " | ".join(f"{1e3 * t:.1f}" for t in times)
        print(f"| {name} | {cells} | **{full / ours:.1f}x** | {(scale + full) / ours:.1f}x |")


if __name__ == "__main__":
    main()
