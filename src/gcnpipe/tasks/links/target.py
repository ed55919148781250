"""Links, judged by where each hidden one comes among the suggestions for its node.

An example is a hidden link, with a pair drawn at random that is none. Its targets are those four
nodes, and its outputs say how a model ranked and scored them, in the columns named below.
"""

from typing import Any, ClassVar, Self

import numpy as np
from msgspec.structs import replace
from scipy.special import expit, log_expit
lazy from scipy.optimize import minimize

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import formulas
from gcnpipe.tasks.intervals import Z_95, wilson_interval
from gcnpipe.tasks.metrics import METRICS, Metric
from gcnpipe.tasks.params import CalibrateParams, Objective
from gcnpipe.tasks.presentation import Figure, Outcome, Presentation
from gcnpipe.tasks.target import Answers, Target, rounded

GOOD_RECALL = 0.25  # below it, the report says first how many are missed
SUGGESTED = 10  # for each node
MISSING = 0.1  # a probability takes so many more links to be there for each that is known

LINK, NON_LINK = slice(0, 2), slice(2, 4)  # of the targets
RANKS = slice(0, 2)  # seen from either end; infinite beyond the shortlist
SCORE, RIVAL = 2, 3  # of the link, and of the non-link
SOURCES = 4  # how many nodes a link could have started from
USUAL = slice(5, 5 + SUGGESTED)  # the scores of the suggestions for the non-link's first node
_COLUMNS: tuple[int | slice, ...] = RANKS, SCORE, RIVAL, SOURCES, USUAL

PRESENTATION = Presentation(
    sections=("ranks", "degrees"),
    diagnoses=(),
    noun="link",
    plural="links",
    constant="popularity",
    homophily=Metric("alike"),
    degree_metric="recall_at_10",
    confusion=None,
)


def as_outputs(
    ranks: Array, scores: Array, rivals: Array, sources: int, usual: Array | float = 0
) -> Predictions:
    outputs = np.empty((1, len(ranks), USUAL.stop), np.float32)
    for columns, values in zip(_COLUMNS, (ranks, scores, rivals, sources, usual), strict=True):
        outputs[0, :, columns] = values
    return Predictions(outputs, outputs[0, :, :0])


class Links(Target, frozen=True, kw_only=True, tag="links"):
    metrics: ClassVar = ("recall_at_10", "mrr", "roc_auc", "average_precision", "hits_at_100")
    constant_name: ClassVar = "popularity"
    presentation: ClassVar = PRESENTATION

    relation: PredictedRelation
    slope: float = 1.0  # log odds = slope · output + intercept, once calibrated
    intercept: float = 0.0
    wanted: float = 1.0  # so many links are taken to be missing

    def describe(self, targets: Array) -> dict[str, Any]:
        return {}

    def likeness(self, targets: Array, one: Array, other: Array) -> Array:
        return np.zeros(len(one))

    def activate(self, outputs: Array) -> Array:
        return outputs

    # Answers

    def calibrate(
        self,
        predictions: Predictions,
        train: Examples,
        validation: Examples,
        objective: Objective,
        params: CalibrateParams,
    ) -> Self:
        """A logistic curve through the suggestions: those that were links, against a sample."""
        if given := params.given("threshold", "precision", "recall", "queue_class", "queue_sizes"):
            raise UserError(f"{some(given)}: links have no threshold or class. Set it to null.")
        unfitted = replace(self, metric=self.metrics[0], wanted=MISSING * len(train))
        (hits, each_hit), (usual, each_usual) = unfitted._samples(
            predictions.mean(self.activate, validation.nodes)
        )
        odds = np.log(each_hit / each_usual)

        def loss(line: Array) -> float:
            """The hits are among the usual suggestions too, which makes this a binomial's."""
            of_hits, of_usual = line[0] * hits + line[1], line[0] * usual + line[1]
            imagined = log_expit(line[0] * usual.mean() + line[1])  # a hit, in case there is none
            misses = np.exp(-odds) * log_expit(-of_usual).sum()
            return float((line[0] - 1) ** 2 - of_hits.sum() - imagined - misses)

        start = [1, odds + np.log((len(hits) + 1) / len(usual)) - usual.mean()]
        slope, intercept = minimize(loss, start, bounds=[(0.05, 5), (None, None)]).x
        return replace(unfitted, slope=rounded(slope), intercept=rounded(intercept))

    def _samples(self, outputs: Array) -> list[tuple[Array, float]]:
        """The scores of hits and of all suggestions, with how many each stands for in the graph."""
        ends = 2 if self.relation.is_mutual else 1
        hits = outputs[:, SCORE].repeat((outputs[:, RANKS][:, :ends] <= SUGGESTED).sum(1))
        usual = outputs[:, USUAL][np.isfinite(outputs[:, USUAL])]
        share = 1 / len(outputs)
        return [(hits, self.wanted * share), (usual, float(outputs[0, SOURCES]) * share)]

    def probability(self, outputs: Array) -> Array:
        """That a pair is a link, from a model's outputs for it."""
        return expit(self.slope * outputs.astype(np.float64) + self.intercept)

    def decide(self, means: Array) -> Answers:
        return Answers(means, means, means[:, RANKS])

    # Judging

    def measure(self, metric: str, targets: Array, answers: Answers) -> float:
        ranks, links, rivals = answers.predicted, answers.means[:, SCORE], answers.means[:, RIVAL]
        if metric == "recall_at_10":
            return float((ranks <= SUGGESTED).mean())
        if metric == "mrr":
            return float((1 / ranks).mean())
        if metric == "hits_at_100":  # as OGB has it, with fewer non-links every link is a hit
            return float((links > np.sort(rivals)[-100]).mean()) if len(rivals) >= 100 else 1.0
        is_link = np.arange(2 * len(links)) < len(links)
        formula = formulas.roc_auc if metric == "roc_auc" else formulas.average_precision
        return formula(is_link, np.r_[links, rivals])

    def defined_metrics(self, targets: Array) -> tuple[str, ...]:
        return self.metrics if len(targets) > 100 else self.metrics[:-1]

    def interval(
        self, metric: str, targets: Array, answers: Answers, z: float = Z_95
    ) -> dict[str, float]:
        value = METRICS[metric].round(self.measure(metric, targets, answers))
        return wilson_interval(value, len(targets), z)

    def details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        (hits, each_hit), (usual, each_usual) = self._samples(answers.means)
        return {
            "mean_score": rounded(self.probability(usual).mean()),
            "hit_rate": rounded(len(hits) * each_hit / (len(usual) * each_usual)),
        }

    def details_in_words(self, details: dict[str, Any]) -> list[str]:
        return []

    # Showing

    def outcome(self, targets: Array, answers: Answers, plural: str) -> Outcome:
        found = round(len(targets) * self.measure("recall_at_10", targets, answers))
        missed = f"It misses {len(targets) - found:,} of the {len(targets):,} hidden links."
        summary = (
            f"Finds {found:,} of {len(targets):,} hidden links, with ten suggestions for each node"
        )
        return Outcome(summary, missed if found < GOOD_RECALL * len(targets) else None)

    def figures(self, details: dict[str, Any]) -> list[Figure]:
        score, rate = (self.format_value(details[key]) for key in ("mean_score", "hit_rate"))
        return [
            Figure(
                "mean score", score, "a suggestion's chance, if one link is missing for every ten"
            ),
            Figure("hit rate", rate, "the share of suggestions that then are links, by the test"),
        ]

    def format_value(self, value: float) -> str:
        return f"{value:.1%}" if value >= 0.01 else f"{100 * value:.2g}%"
