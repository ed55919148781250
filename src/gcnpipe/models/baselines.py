"""Simple rivals that a model should beat. Each gives class probabilities [n, C] for some nodes."""

import numpy as np
import torch

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples, PartName
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Adjacency, Inputs, NormalizeParams, normalize
from gcnpipe.data.predictions import Predictions
from gcnpipe.nn.batch import CPU
from gcnpipe.nn.kernels.sparse import Sparse
from gcnpipe.nn.params import ModelParams
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.tasks.classes.calibration import CalibrateParams, Calibration
from gcnpipe.tasks.classes.decision import Goal
from gcnpipe.tasks.scoring import score, softmax
from gcnpipe.training import fit as ensemble
from gcnpipe.training.params import TrainParams

MLP = ModelParams.parse(RECIPES["mlp"].model)
MLP_NODES = 50_000  # of each part, at most: plenty for so small a model
STEPS = 20
SPREAD = 0.9  # the share of a node's score that comes from its neighbours
CLASSES_AT_ONCE = 64  # bounds memory when there are hundreds


def score_baselines(
    inputs: Inputs,
    split: dict[PartName, Examples],
    classes: list[str],
    params: TrainParams,
    calibrate: CalibrateParams,
) -> dict[str, dict[str, dict[str, float]]]:
    """{baseline: {"validation" or "test": {metric: value}}}"""
    train, validation, test = split["train"], split["validation"], split["test"]
    nodes, cut = np.concatenate([validation.nodes, test.nodes]), len(validation)

    goal = Goal.of(train, validation, classes, params)

    def judge(probabilities: Array, predicted: Array) -> dict[str, dict[str, float]]:
        return {
            "validation": score(
                validation.labels, predicted[:cut], probabilities[:cut], goal.positive
            ),
            "test": score(test.labels, predicted[cut:], probabilities[cut:], goal.positive),
        }

    def decide(probabilities: Array) -> Array:
        """As the model does: with a calibration and thresholds of its own, from validation."""
        scores = Predictions(np.log(np.maximum(probabilities, 1e-30))[None], probabilities)
        calibration = Calibration.fit(
            scores, Examples(np.arange(cut), validation.labels), calibrate, goal
        )
        return calibration.decide(calibration.apply(probabilities))

    known = np.r_[train.labels, validation.labels]  # train alone may hold 20 of every class
    shares = majority(known, len(classes), nodes)
    mlp = features_only(inputs.features, train, validation, classes, params, nodes)
    spread = propagate_labels(inputs.adjacency, train, goal.class_weights, nodes)
    return {
        "majority": judge(shares, shares.argmax(1)),
        "features_only": judge(mlp, decide(mlp)),
        "label_propagation": judge(spread, decide(spread)),
    }


def majority(labels: Array, classes: int, nodes: Array) -> Array:
    """The frequencies of `labels`, for every node alike."""
    shares = np.bincount(labels, minlength=classes) / len(labels)
    return np.broadcast_to(shares, (len(nodes), classes))


def features_only(
    features: Matrix,
    train: Examples,
    validation: Examples,
    classes: list[str],
    params: TrainParams,
    nodes: Array,
) -> Array:
    """A small MLP. Its settings are its own, so that it stays a fixed mark to measure against."""
    settings = TrainParams.parse(RECIPES["mlp"].train).replace(
        seed=params.seed, select=params.select, class_weights=params.class_weights
    )
    rng = np.random.default_rng(params.seed)
    train, validation = train.sample(MLP_NODES, rng), validation.sample(MLP_NODES, rng)
    used = np.union1d(train.nodes, validation.nodes)
    train, validation = (
        Examples(used.searchsorted(p.nodes), p.labels) for p in (train, validation)
    )
    model = ensemble.train(_unlinked(features[used]), train, validation, classes, MLP, settings)

    probabilities = np.empty((len(nodes), len(classes)), np.float32)
    for part in chunks(len(nodes), features.size // features.shape[0] + MLP.hidden + len(classes)):
        rows = np.arange(part.stop - part.start)
        [logits] = model.ensemble.logits(_unlinked(features[nodes[part]]), rows)
        probabilities[part] = softmax(logits)
    return probabilities


def propagate_labels(adjacency: Adjacency, train: Examples, weights: Array, nodes: Array) -> Array:
    """Repeat F ← α Â F + (1 - α) Y, with Y the training labels (Zhou et al., 2004).

    `weights` [C] scale each class's labels. A node that no label reaches gets their frequencies.
    """
    classes, size = len(weights), adjacency.size
    links = Sparse.from_scipy(adjacency.matrix, CPU)
    scores = np.empty((len(nodes), classes), np.float32)
    for start in range(0, classes, CLASSES_AT_ONCE):
        width = min(CLASSES_AT_ONCE, classes - start)
        mine = (start <= train.labels) & (train.labels < start + width)
        seeds = train.nodes[mine], train.labels[mine] - start
        spread = np.zeros((size, width), np.float32)
        spread[seeds] = 1
        for _ in range(STEPS):
            spread = (links @ torch.from_numpy(spread)).numpy()
            if adjacency.directions == 2:
                spread = spread[:size] + spread[size:]
            spread *= SPREAD / adjacency.directions
            spread[seeds] += 1 - SPREAD
        scores[:, start : start + width] = spread[nodes]
    scores *= weights
    scores[~scores.any(1)] = weights * np.bincount(train.labels, minlength=classes)
    return scores / scores.sum(1, keepdims=True)


def _unlinked(features: Matrix) -> Inputs:
    return normalize(np.empty((0, 2), np.int32), None, features, NormalizeParams(features="none"))
