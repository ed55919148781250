import numpy as np
import pytest

from gcnpipe import steps
from gcnpipe.data.examples import Examples
from gcnpipe.data.neighbours import degrees, neighbours
from gcnpipe.data.normalize import NormalizeParams, normalize
from gcnpipe.data.predictions import Predictions
from gcnpipe.evaluation import review
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.classes.target import Classes
from gcnpipe.tasks.formulas import accuracy
from gcnpipe.tasks.problem import Problem
from gcnpipe.tasks.quantity.target import Quantity
from gcnpipe.tasks.task import read_labels
from gcnpipe.training.params import TrainParams

TWO = Classes(names=["a", "b"])


def adjacency_of(edges, size, directed=False):
    params = NormalizeParams(directed=directed)
    return normalize(np.array(edges), None, np.ones((size, 1), np.float32), params).adjacency.matrix


def sure_of(labels, sureness=9.0):
    logits = sureness * np.eye(max(labels) + 1, dtype=np.float32)[labels]
    return Predictions(logits[None], logits)


@pytest.mark.parametrize("seed", range(10, 13))
@pytest.mark.parametrize("memorised", [False, True])
def test_most_of_the_first_suspects_on_cora_are_flipped_labels(cora, memorised, seed):
    labelled, rng = read_labels(cora), np.random.default_rng(seed)
    target, labels = labelled.target, labelled.examples.targets.copy()
    flipped = rng.choice(len(cora), len(cora) // 10, replace=False)
    labels[flipped] = (labels[flipped] + rng.integers(1, 7, len(flipped))) % 7
    parts = np.split(rng.permutation(len(cora)), [len(cora) * 3 // 5, len(cora) * 4 // 5])
    train, validation, _ = (Examples(nodes, labels[nodes]) for nodes in map(np.sort, parts))
    inputs = normalize(cora.edges, None, cora.features, NormalizeParams(features="unit"))

    if memorised:  # nothing holds it back, and it keeps the epoch that best fits its own labels
        model = ModelParams(dropout=0, input_dropout=0, node_dropout=0)
        params = TrainParams(epochs=200, lr=0.03, weight_decay=0, consistency=0)
        scores = steps.train(
            Problem(inputs, train, train, target), model, params
        ).trained.predictions
        assert accuracy(train.targets, target.answer(scores, train.nodes).predicted) > 0.98
    else:
        defaults = ModelParams(), TrainParams(epochs=200)
        scores = steps.train(
            Problem(inputs, train, validation, target), *defaults
        ).trained.predictions

    suspects = review.find_suspects(inputs.adjacency.matrix, target, scores, train, validation, 50)
    found = np.isin([suspect.node for suspect in suspects], flipped).sum()
    assert found >= max(20 if memorised else 35, 0.7 * len(suspects))


@pytest.mark.parametrize("directed", [False, True])
def test_degrees_count_each_neighbour_once(directed):
    adjacency = adjacency_of([(0, 1), (1, 0), (0, 2), (2, 2)], 4, directed)
    assert degrees(adjacency, np.arange(4)).tolist() == [2, 1, 1, 0]


def test_a_label_has_no_say_in_the_vote_on_itself():
    adjacency, first = adjacency_of([(0, 1), (0, 2), (1, 2), (2, 3)], 4), np.array([0])
    links, scores = neighbours(adjacency, first), sure_of([0, 1, 1, 0])
    votes = [
        review.Vote(adjacency, scores.mean(TWO.activate), Examples(first, first + c)).on(
            first, links
        )
        for c in (0, 1)
    ]
    np.testing.assert_allclose(*votes, atol=1e-6)


@pytest.mark.parametrize("at_once", [60, 7])
def test_neighbours_expose_a_memorised_label(monkeypatch, at_once):
    monkeypatch.setattr(
        review, "chunks", lambda n, _: (slice(i, i + at_once) for i in range(0, n, at_once))
    )
    nodes, labels = np.arange(60), np.arange(60) % 2
    adjacency = adjacency_of(np.c_[nodes, (nodes + 2) % 60], 60)
    labels[20] = 1
    train, validation = (Examples(part, labels[part]) for part in np.split(nodes, 2))
    [suspect] = review.find_suspects(adjacency, TWO, sure_of(labels), train, validation, 50)
    assert (suspect.node, suspect.label, suspect.likelier) == (20, 1, 0)
    assert suspect.model_support > 0.99 > 0.01 > suspect.neighbour_support


def test_neighbours_are_ignored_where_linked_nodes_differ():
    nodes, labels = np.arange(61), np.arange(61) % 2
    adjacency = adjacency_of(np.c_[nodes[1:-1], nodes[2:]], 61)  # a path; node 0 is alone
    scores = sure_of(labels)
    labels[0] = 1
    train, validation = (Examples(part, labels[part]) for part in np.array_split(nodes, 2))
    [suspect] = review.find_suspects(adjacency, TWO, scores, train, validation, 50)
    assert (suspect.node, suspect.neighbour_support) == (0, None)


def test_the_cases_of_a_rare_class_that_the_model_misses_are_no_suspects():
    """A calibrated model, and no wrong label. A third of the 5% look ordinary."""
    rng, size = np.random.default_rng(0), 4000
    labels = (rng.random(size) < 0.05).astype(int)
    is_plain = (labels == 1) & (rng.random(size) < 2 / 3)
    logits = np.c_[np.zeros(size), np.where(is_plain, 5, -4)].astype(np.float32)
    scores, nodes = Predictions.of_one_run(logits), np.arange(size)
    adjacency = adjacency_of(rng.integers(size, size=(3 * size, 2)), size)
    train, validation = (Examples(part, labels[part]) for part in np.split(nodes, 2))
    assert not review.find_suspects(adjacency, TWO, scores, train, validation, 50)
    train.targets[wrong := np.flatnonzero(is_plain)[:3]] = 0
    found = review.find_suspects(adjacency, TWO, scores, train, validation, 50)
    assert {suspect.node for suspect in found} == set(wrong)


def test_uncertain_hubs_are_worth_most_and_neither_their_neighbours_nor_sure_nodes_anything():
    adjacency = adjacency_of([(0, 1), (0, 2), (0, 3), (4, 5), (4, 6), (4, 7), (4, 8)], 10)
    logits = np.zeros((1, 10, 2), np.float32)
    logits[0, 4:9, 0] = 9  # the larger star is certain
    scores = Predictions(logits, logits[0])
    assert review.worth_labelling(adjacency, TWO, scores, np.arange(10), 3).tolist() == [0, 9]
    assert review.worth_labelling(adjacency, TWO, scores, np.arange(0), 3).size == 0


def test_with_a_heavy_tail_a_miss_is_judged_by_its_ratio():
    numbers = np.exp(np.random.default_rng(0).normal(5, 2, 400))
    train = Examples(np.arange(400), numbers.copy())
    target = Quantity().fit(train, train)
    outputs = target.encode(numbers)
    middling, largest = numbers.argsort()[[200, -1]]
    train.targets[middling] *= 10
    train.targets[largest] *= 2  # by far the larger difference
    worst = review.largest_misses(target, Predictions.of_one_run(outputs), train, 2)
    assert worst.nodes.tolist() == [middling, largest]
