"""Where a person's time is best spent: labels that look wrong, and nodes to label next."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.examples import Examples
from gcnpipe.data.neighbours import degrees, neighbours, with_neighbours
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks.named import NamedTarget
from gcnpipe.tasks.target import Target

NEIGHBOUR_WEIGHT = 10  # at most, against the model's 1: the model saw the label in question
LEAST_DOUBT = 2  # times as much evidence for another class
LEAST_UNCERTAINTY = 0.2  # of two classes, 90% for one; a surer node has little to teach
HALF_VOICE = 4  # so many neighbours get half that weight


@dataclass(frozen=True)
class Suspect:
    doubt: float
    node: int
    label: int
    likelier: int
    model_support: float  # the model's probability of `label`
    neighbour_support: float | None  # the share of the vote for `label`; None for a lone node


class Vote:
    """What a node's neighbours, and their other neighbours, say about its class."""

    def __init__(
        self,
        adjacency: sp.csr_array,
        probabilities: Array,
        *known: Examples,
        subjects: Array | None = None,
    ) -> None:
        """It takes the model's `probabilities` [N, C] over, and writes the known labels in.

        Only `subjects` vote. Any other node, such as a shared device, passes their votes on.
        """
        size, classes = probabilities.shape
        voters = np.ones(size, bool) if subjects is None else np.isin(np.arange(size), subjects)
        self.beliefs = probabilities
        self.beliefs[~voters] = 0
        for part in known:
            self.beliefs[part.nodes] = np.arange(classes) == part.targets[:, None]
        self.shares = np.empty(size, np.float32)  # one over the number of voters beside it
        self.speaks = voters.copy()  # has it more to say than a node's own label?
        self.messages = np.empty_like(self.beliefs)  # a node's belief, plus its neighbours' mean
        for rows, links in with_neighbours(adjacency, np.arange(size), classes):
            beside = _count(links, voters)
            self.shares[rows] = 1 / np.maximum(beside, 1)
            self.speaks[rows] |= beside > 1
            heard = self.shares[rows, None] * (links @ self.beliefs)
            self.messages[rows] = self.beliefs[rows] + heard

    def on(self, nodes: Array, links: sp.csr_array) -> Array:
        """[n, C] votes. A row's sum grows with the degree: few neighbours make a weak case."""
        echo = (links @ self.shares)[:, None] * self.beliefs[nodes]  # its own label, coming back
        votes = np.maximum(links @ self.messages - echo, 0)
        degree = _count(links, self.speaks)[:, None]
        return votes / np.maximum(votes.sum(1, keepdims=True), 1) * degree / (degree + HALF_VOICE)


def find_suspects(
    adjacency: sp.csr_array,
    target: Target,
    predictions: Predictions,
    train: Examples,
    validation: Examples,
    count: int,
    subjects: Array | None = None,
) -> list[Suspect]:
    """The training labels that the model and the neighbours doubt most, worst first.

    A model can memorise a wrong label, but the neighbours still speak against it. A rare
    class's true cases often look ordinary, so the evidence must also stand once the classes' sizes
    are divided out, and allow for how often the model misses that class on validation.
    """
    vote = Vote(adjacency, target.answer(predictions).values, train, validation, subjects=subjects)
    weight = NEIGHBOUR_WEIGHT * _skill(vote, adjacency, validation)
    sizes = np.bincount(train.targets, minlength=target.width) + 1
    missed = predictions.mean(target.activate, validation.nodes).argmax(1) != validation.targets
    misses, trials = (np.bincount(validation.targets, x, target.width) for x in (missed, None))
    hardness = (misses + 1) / (trials + 2)
    suspects = []
    for part, links in with_neighbours(adjacency, train.nodes, predictions.outputs[:, 0].size):
        nodes, labels = train.nodes[part], train.targets[part]
        given = np.arange(len(nodes)), labels
        model, votes = target.answer(predictions, nodes).values, vote.on(nodes, links)
        evidence = model + weight * votes
        shares = evidence / evidence.sum(1, keepdims=True)
        lifts = shares * sizes.sum() / sizes
        likelier = given[0], shares.argmax(1)
        doubt = np.minimum(
            shares[likelier] / shares[given].clip(1e-6),
            lifts[likelier] / (lifts[given] + hardness[labels]),
        )
        suspects += [
            Suspect(
                float(doubt[row]),
                int(nodes[row]),
                int(labels[row]),
                int(evidence[row].argmax()),
                float(model[row, labels[row]]),
                float(votes[row, labels[row]] / votes[row].sum()) if votes[row].any() else None,
            )
            for row in _highest(doubt, count)
            if doubt[row] >= LEAST_DOUBT
        ]
    return sorted(suspects, key=lambda suspect: -suspect.doubt)[:count]


def largest_misses(
    target: Target, predictions: Predictions, train: Examples, count: int
) -> Examples:
    """The training examples that the model is furthest from, on the scale it learns on."""
    errors = abs(target.ideal(train.targets) - predictions.mean(target.activate, train.nodes))
    return train[_highest(errors.sum(1), count)]


def worth_labelling(
    adjacency: sp.csr_array,
    target: NamedTarget,
    predictions: Predictions,
    candidates: Array,
    count: int,
) -> Array:
    """Candidates that are uncertain and well connected, no two of them neighbours, best first."""
    worth = np.log(2 + degrees(adjacency, candidates))  # above zero for a lone node
    for part in chunks(len(candidates), predictions.outputs[:, 0].size):
        unsure = target.uncertainty(target.answer(predictions, candidates[part]).values)
        worth[part] *= unsure * (unsure >= LEAST_UNCERTAINTY)
    candidates, worth = candidates[worth > 0], worth[worth > 0]
    chosen: list[int] = []
    covered = np.zeros(adjacency.shape[1], bool)
    for node in candidates[_highest(worth, 100 * count)]:  # room to pass over neighbours
        if len(chosen) < count and not covered[node]:
            chosen.append(node)
            covered[neighbours(adjacency, np.array([node])).indices] = True
    return np.array(chosen, np.int32)


def _skill(vote: Vote, adjacency: sp.csr_array, validation: Examples) -> float:
    """From 0, if the vote does no better than naming the commonest class, to 1 if never wrong."""
    right = 0
    for part, links in with_neighbours(adjacency, validation.nodes, vote.beliefs.shape[1]):
        votes = vote.on(validation.nodes[part], links)
        right += int(np.sum((votes.argmax(1) == validation.targets[part]) & votes.any(1)))
    commonest = int(np.bincount(validation.targets).max())
    return max(right - commonest, 0) / max(len(validation) - commonest, 1)


def _count(links: sp.csr_array, marked: Array) -> Array:
    """[n] how many of each row's neighbours are `marked` [N]."""
    return np.diff(np.r_[0, marked[links.indices].cumsum()][links.indptr])


def _highest(values: Array, count: int) -> Array:
    return np.argsort(-values, kind="stable")[:count]
