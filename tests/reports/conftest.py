from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from gcnpipe import steps
from gcnpipe.context.params import ALL_EVIDENCE
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.graph import Graph
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.params import PrepareParams
from gcnpipe.data.predictions import Predictions
from gcnpipe.features.prepared import Prepared
from gcnpipe.features.summary import summarize
from gcnpipe.prediction.node_cards import Delivered
from gcnpipe.reports.blend_findings import BlendFindings
from gcnpipe.reports.embedding import MAX_POINTS, EmbeddingMap
from gcnpipe.reports.results import Results
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.labelled import Labelled
from gcnpipe.tasks.multilabel.target import MultiLabel
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.quantity.target import Quantity


def results_of(target, labels, outputs, select, node_id, stride=13):
    """What a run would leave behind. Nodes go to train, validation, test and nowhere in turn."""
    rng, nodes = np.random.default_rng(1), np.arange(len(labels))
    ids = pa.array([node_id.format(node) for node in nodes])
    edges = np.c_[nodes, (nodes + stride) % len(nodes)].astype(np.int32)
    features = outputs[0, :, :1].astype(np.float32)
    everyone, objective = Examples(nodes, labels), Objective(select)
    split = {name: everyone[i::4] for i, name in enumerate(PART_NAMES)}
    labelled = Labelled(target, everyone[nodes % 4 < 3], PrepareParams())
    prepared = Prepared(
        Graph(ids, edges), labelled, features, None, None, None, PrepareParams(), [], []
    )

    predictions, seen = Predictions(outputs, outputs[0]), (split["train"], split["validation"])
    target = steps.calibrate(prepared.task, predictions, *seen, objective, CalibrateParams())
    drawn, epochs = nodes[:MAX_POINTS], np.arange(1, 31)

    def guessing(skill):
        noise = outputs[0].std() * rng.standard_normal(outputs[0].shape)
        guesses = Predictions.of_one_run(skill * outputs[0] + (1 - skill) * noise)
        return {
            name: target.score(part.targets, target.answer(guesses, part.nodes))
            for name, part in split.items()
        }

    inputs = normalize(edges, None, features, NormalizeParams(features="none"))
    delivered = Delivered(ids, nodes, target, predictions, split, labelled.examples)
    return Results(
        cards=delivered.cards(inputs, [node_id.format("size")], None),
        params={"data": {"source": "files"}, "prepare": {"label": node_id}},
        objective=objective,
        ids=ids,
        target=target,
        labelled=labelled.examples.nodes,
        adjacency=inputs.adjacency.matrix,
        split=split,
        predictions=predictions,
        embedding_map=EmbeddingMap(drawn, rng.random((len(drawn), 2))),
        curves={"epoch": epochs}
        | {f"{part}_loss": 1 / epochs for part in ("train", "validation")}
        | {f"{part}_{target.metrics[0]}": 1 - 1 / epochs for part in ("train", "validation")},
        data=summarize(prepared),
        train={"best_epoch": 25},
        test=steps.evaluate(target, predictions, split["test"]),
        baselines={
            target.constant_name: guessing(0),
            "features_only": guessing(0.45),
            "trees_on_features": guessing(0.2),
            "label_propagation": guessing(0.1),
        },
    )


@pytest.fixture(scope="session")
def make_results():
    """Make a good run's results, with five wrong training labels."""

    def make(
        size=600, classes=3, node_id="node {}", class_name="class {}", runs=1, select="accuracy"
    ):
        nodes = np.arange(size)
        labels = nodes // 4 % classes
        logits = np.random.default_rng(0).standard_normal((runs, size, classes), np.float32)
        logits[:, nodes, labels] += 2
        labels[:20:4] = (labels[:20:4] + 1) % classes
        target = Classes(names=[class_name.format(number) for number in range(classes)])
        return results_of(target, labels, logits, select, node_id, 4 * classes + 1)

    return make


@pytest.fixture(scope="session")
def make_multilabel():
    def make(size=600, node_id="node {}", class_name="tag {}"):
        rng = np.random.default_rng(0)
        labels = rng.random((size, 5)) < 0.3
        logits = (rng.standard_normal((1, size, 5)) + 3 * labels - 2).astype(np.float32)
        target = MultiLabel(names=[class_name.format(number) for number in range(5)])
        return results_of(target, labels, logits, "average_precision", node_id)

    return make


@pytest.fixture(scope="session")
def make_regression():
    """`shape` turns normal numbers into the labels. The model is far off on node 8."""

    def make(size=600, node_id="node {}", shape=np.positive, select="rmse", noise=0.3):
        rng = np.random.default_rng(0)
        labels = shape(rng.standard_normal(size))
        train = Examples(np.arange(size), labels)[::4]
        outputs = Quantity().fit(train, train).encode(labels)
        outputs += noise * rng.standard_normal(outputs.shape)
        outputs[8] -= 3 * np.sign(outputs[8])
        return results_of(Quantity(), labels, outputs[None], select, node_id)

    return make


@pytest.fixture(scope="session")
def as_blend():
    """The same results, as if they came from a blend with these weights."""

    def make(results, column="mean height of neighbours", evidence=ALL_EVIDENCE, **weights):
        weights = weights or {"gnn": 0.4, "linear": 0.0, "trees": 1.2}
        scores = {name: 0.61 + 0.1 * place for place, name in enumerate(weights)}
        shares = {"width": 0.3, column: 0.7}
        blend = BlendFindings(weights, results.metric, scores, shares, shares)
        params = results.params | {"context": {"evidence": evidence}}
        return replace(results, blend=blend, params=params)

    return make
