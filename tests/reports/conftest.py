import numpy as np
import pyarrow as pa
import pytest
from gcnpipe.evaluation.metrics import evaluate

from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.graph import UNLABELLED, Graph
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.predictions import Predictions
from gcnpipe.features.summary import summarize
from gcnpipe.reports.embedding import MAX_POINTS, EmbeddingMap
from gcnpipe.reports.results import Results
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.formulas import softmax
from gcnpipe.training.params import TrainParams


@pytest.fixture(scope="session")
def make_results():
    """Make what a good run would leave behind. Nodes go to train, validation, test and nowhere."""

    def make(
        size=600, classes=3, node_id="node {}", class_name="class {}", runs=1, select="accuracy"
    ):
        rng = np.random.default_rng(0)
        nodes = np.arange(size)
        labels = nodes // 4 % classes
        names = [class_name.format(number) for number in range(classes)]
        ids = pa.array([node_id.format(node) for node in nodes])
        edges = np.c_[nodes, (nodes + 4 * classes + 1) % size].astype(np.int32)
        graph = Graph(ids, edges, np.where(nodes % 4 == 3, UNLABELLED, labels), names)
        features = np.ones((size, 1), np.float32)
        split = {
            name: Examples(nodes[i::4], labels[i::4].copy()) for i, name in enumerate(PART_NAMES)
        }

        logits = rng.standard_normal((runs, size, classes), np.float32)
        logits[:, nodes, labels] += 2
        split["train"].targets[:5] = (labels[:20:4] + 1) % classes  # mislabelled
        scores = Predictions(logits, logits[0])
        validation = split["validation"]
        goal = Goal.of(split["train"], validation, names, TrainParams(select=select))
        calibration = Calibration.fit(scores, validation, CalibrateParams(), goal)
        drawn = nodes[:MAX_POINTS]
        points = rng.random((len(drawn), 2))
        epochs = np.arange(1, 31)

        def guessing(skill):
            guesses = rng.random((size, classes))
            guesses[nodes, labels] += skill
            return {
                name: calibration.score(p.targets, softmax(guesses[p.nodes]))
                for name, p in split.items()
            }

        return Results(
            params={"data": {"source": "files"}, "prepare": {"label": names[0]}},
            training=TrainParams(),
            ids=pa.chunked_array([ids]),
            classes=names,
            unlabelled=graph.labels == UNLABELLED,
            adjacency=normalize(edges, None, features, NormalizeParams()).adjacency.matrix,
            split=split,
            scores=scores,
            calibration=calibration,
            embedding_map=EmbeddingMap(drawn, points, scores.probabilities(drawn).argmax(1)),
            curves={"epoch": epochs}
            | {f"{part}_loss": 1 / epochs for part in ("train", "validation")}
            | {f"{part}_accuracy": 1 - 1 / epochs for part in ("train", "validation")},
            data=summarize(graph, features),
            train={"best_epoch": 25},
            test=evaluate(scores, calibration, split["test"], names)[0],
            baselines={
                "majority": guessing(0),
                "features_only": guessing(0.3),
                "label_propagation": guessing(0.1),
            },
        )

    return make
