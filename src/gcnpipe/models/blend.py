"""The GNN, and any trees and linear model beside it, as one model.

outputs = Σ weight · the member's outputs, with the weights chosen on the validation nodes
"""

from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError
from gcnpipe.core.files import read_json, write_json
from gcnpipe.core.progress import progress
from gcnpipe.data.arrays import Array, chunks
from gcnpipe.data.context import Context
from gcnpipe.data.examples import Examples
from gcnpipe.data.matrices import Matrix
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.models.gnn import GNNModel
from gcnpipe.models.model import Member
from gcnpipe.models.params import BlendParams
from gcnpipe.nn.params import ModelParams
from gcnpipe.tasks.metrics import METRICS
from gcnpipe.tasks.problem import Problem
from gcnpipe.training.fit import Trained
from gcnpipe.training.machine import threaded, usable_cores
lazy from gcnpipe.models.members import MEMBERS
lazy from gcnpipe.models.weighting import blend_weights

WEIGHING_CELLS = 1_000_000  # validation nodes times outputs: plenty for four weights
COSTLY = 1e12  # multiplications in the GNN's forward passes: a minute or more
PILOT_EPOCHS = 20  # after which a costly GNN goes on, unless it is far behind
FAR_BEHIND = 2  # times the best member's error, or so many times less than its score
WIDE_OUTPUT = 3  # an output costs so many hidden values, with its softmax and loss
LISTED_COLUMNS = 30


class Blend:
    """With no other members, it is the GNN itself."""

    predictions: Predictions  # for every node of the problem; not saved

    def __init__(self, gnn: GNNModel, params: BlendParams) -> None:
        self.gnn, self.params = gnn, params
        self.members: dict[str, Member] = {}  # those with a weight
        self.weights = {"gnn": 1.0}
        self.findings: dict[str, Any] = {}  # each member's score, and what the members relied on

    def fit(self, problem: Problem, **options: Any) -> Self:
        """`options` are those of `GNNModel.fit`."""
        if not self.params.members:
            self.predictions = self.gnn.fit(problem, **options).trained.predictions
            return self
        context, training = problem.inputs.context, self.gnn.training
        if context is None:
            raise UserError("blend.members read the context. Name some under context.evidence.")
        with threaded(usable_cores()):
            names = progress(self.params.members, "members", unit="model")
            members = {str(n): self._member(n).fit(problem) for n in names}

        inputs = problem.inputs
        epoch = epoch_work(
            self.gnn.params, inputs.features, inputs.adjacency.matrix.nnz, problem.target.width
        )
        costly = epoch * training.epochs * training.runs > COSTLY and training.epochs > PILOT_EPOCHS
        if costly:
            self.gnn.training = training.replace(epochs=PILOT_EPOCHS, runs=1)
            self._fit_and_weigh(problem, members, options)
        if not costly or self._gnn_keeps_up():
            self.gnn.training = training
            self._fit_and_weigh(problem, members, options)

        self.findings |= _reliance(self.members, self.weights, context)
        subjects = np.arange(len(context.columns))
        of_gnn = self.gnn.trained.predictions
        found = self.combine(of_gnn, inputs, subjects)
        self.predictions = replace(
            found.spread_over(subjects, len(of_gnn)), embeddings=of_gnn.embeddings
        )
        return self

    @property
    def trained(self) -> Trained:
        """How the GNN's training went."""
        return self.gnn.trained

    def predict(self, inputs: Inputs, nodes: Array) -> Predictions:
        return self.combine(self.gnn.predict(inputs, nodes), inputs, nodes)

    def combine(self, of_gnn: Predictions, inputs: Inputs, nodes: Array) -> Predictions:
        """The predictions for some nodes, given the GNN's."""
        if not self.members:
            return of_gnn
        outputs = self.of_members(inputs, nodes)
        for part in chunks(len(nodes), of_gnn.outputs[:, 0].size) if self.weights["gnn"] else []:
            outputs[part] += self.of_gnn(of_gnn, part)
        return Predictions(outputs[None], of_gnn.embeddings)

    def of_gnn(self, predictions: Predictions, rows: slice = slice(None)) -> Array:
        """[n, W] what the GNN adds to the outputs."""
        return self.weights["gnn"] * self._as_one_run(predictions, rows)

    def of_members(self, inputs: Inputs, nodes: Array, by_row: bool = False) -> Array:
        """[n, W] what all but the GNN add to the outputs, or just those that go `by_row`."""
        outputs = np.zeros((len(nodes), self.gnn.target.width), np.float32)
        for name, member in self.members.items():
            if not (by_row and member.hops):
                added = member.predict(inputs, nodes).outputs[0]
                outputs += np.multiply(added, self.weights[name], out=added)
        return outputs

    @property
    def context_hops(self) -> int:
        """A node's prediction reads the context of the nodes that lie up to so far away."""
        return max((member.hops for member in self.members.values()), default=0)

    def summary(self) -> dict[str, Any]:
        """For metrics/train.json, which goes into git and so names no column."""
        scores = self.findings.get("validation", {})
        members = {name: {"weight": self.weights[name], "score": s} for name, s in scores.items()}
        return {"members": members} if members else {}

    def save(self, folder: Path) -> None:
        """Into a project's data/ folder, or one like it."""
        self.gnn.save(folder / layout.MODEL.name)
        folder /= layout.BLEND.name
        write_json(folder / "blend.json", {"weights": self.weights} | self.findings)
        for name, member in self.members.items():
            member.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        blend = cls(GNNModel.load(folder / layout.MODEL.name), BlendParams())
        folder /= layout.BLEND.name
        if folder.exists():
            blend.findings = read_json(folder / "blend.json")
            blend.weights = blend.findings.pop("weights")
            blend.params = BlendParams.parse({"members": list(blend.weights)[1:]})
            kept = [name for name in blend.params.members if blend.weights[name]]
            blend.members = {name: blend._member(name).load(folder / name) for name in kept}
        return blend

    def _member(self, name: str) -> Member:
        return MEMBERS[name](self.gnn.training)

    def _gnn_keeps_up(self) -> bool:
        is_error = METRICS[self.findings["metric"]].kind == "error"
        errors = {n: s if is_error else 1 - s for n, s in self.findings["validation"].items()}
        best = min(errors.values())
        is_lost = not is_error and FAR_BEHIND * (1 - errors["gnn"]) < 1 - best
        return errors["gnn"] <= FAR_BEHIND * best and not is_lost

    def _fit_and_weigh(
        self, problem: Problem, members: dict[str, Member], options: dict[str, Any]
    ) -> None:
        target, objective = problem.target, self.gnn.training.objective
        part = problem.validation.sample(WEIGHING_CELLS // target.width, np.random.default_rng(0))
        of_gnn = self.gnn.fit(problem, **options).trained.predictions
        outputs = {"gnn": self._as_one_run(of_gnn, part.nodes)}
        outputs |= {n: m.predict(problem.inputs, part.nodes).outputs[0] for n, m in members.items()}
        with threaded(1):
            weights = blend_weights(np.stack([*outputs.values()]), part.targets, target, objective)
        self.weights = dict(zip(outputs, weights.astype(float).round(4).tolist(), strict=True))
        self.members = {name: member for name, member in members.items() if self.weights[name]}
        self.findings = self._scores(outputs, part)

    def _scores(self, outputs: dict[str, Array], part: Examples) -> dict[str, Any]:
        target = self.gnn.target
        metric = target.leading_metric(self.gnn.training.objective)
        if metric not in target.defined_metrics(part.targets):
            metric = target.headline(part.targets)
        scores = {
            n: target.measure_outputs(metric, part.targets, each) for n, each in outputs.items()
        }
        return {
            "metric": metric,
            "validation": {n: METRICS[metric].round(s) for n, s in scores.items()},
        }

    def _as_one_run(self, predictions: Predictions, nodes: Array | slice) -> Array:
        target = self.gnn.target
        return target.deactivate(predictions.mean(target.activate, nodes))


def epoch_work(params: ModelParams, features: Matrix, links: int, outputs: int) -> int:
    """About how many multiplications a forward pass over the whole graph takes."""
    layer = links + features.shape[0] * params.hidden
    wide = features.shape[0] * max(outputs - params.hidden, 0) * WIDE_OUTPUT
    return int((features.size + params.layers * layer + wide) * params.hidden)


def _reliance(
    members: dict[str, Member], weights: dict[str, float], context: Context
) -> dict[str, Any]:
    """The columns and relations that mattered, as shares of all that the members relied on."""
    shares = np.zeros(len(context.names))
    for name, member in members.items():
        importance = member.importance()
        shares[: len(importance)] += weights[name] * importance / (importance.sum() or 1)
    shares /= shares.sum() or 1
    by_relation = dict.fromkeys(context.relations, 0.0)
    for relation, share in zip(context.relations, shares.tolist(), strict=True):
        by_relation[relation] += share
    by_column = zip(context.names, shares.tolist(), strict=True)

    def leading(pairs: Any) -> dict[str, float]:
        ranked = sorted(pairs, key=lambda pair: -pair[1])[:LISTED_COLUMNS]
        return {name: round(share, 4) for name, share in ranked if share}

    return {"columns": leading(by_column), "relations": leading(by_relation.items())}
