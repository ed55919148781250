"""What classes and labels have in common: each output has a name and a probability."""

from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from gcnpipe.core.errors import UserError, some
from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples
from gcnpipe.data.predictions import Predictions
from gcnpipe.tasks import ranking
from gcnpipe.tasks.params import CalibrateParams
from gcnpipe.tasks.presentation import Figure, Outcome, Ranking
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Answers, Target, rounded

GOOD_RECALL = 0.8  # below it, the report says first how many are missed


class NamedTarget(Target, frozen=True, kw_only=True):
    names: list[str]
    queue: ranking.Queue | None = None  # once calibrated

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def output_names(self) -> list[str]:
        return [f"share of “{name}”" for name in self.names]

    def counts(self, targets: Array) -> Array:
        """[W] how many nodes have each name."""
        raise NotImplementedError

    def typed_names(self, label_type: str) -> tuple[Array, Array]:
        """The names in the labels' own type, and their order there, where 2 comes before 10."""
        names = pa.array(self.names).cast(label_type).to_numpy(zero_copy_only=False)
        return names, np.arange(len(names)) if label_type == "string" else names.argsort()

    def describe(self, targets: Array) -> dict[str, Any]:
        counts = dict(zip(self.names, self.counts(targets).tolist(), strict=True))
        return {"classes": self.width, "class_counts": counts}

    @property
    def coverage(self) -> float:
        """The share of the true names that the sets should hold."""
        raise NotImplementedError

    def uncertainty(self, means: Array) -> Array:
        """[n] from 0, where the model is sure of a node, to 1."""
        raise NotImplementedError

    def figures(self, details: dict[str, Any]) -> list[Figure]:
        plural, aim = self.presentation.plural, f"{100 * self.coverage:g}%"
        error, size = f"{details['calibration_error']:.1%}", f"{details['mean_set_size']:.2f}"
        held = f"how often the set of plausible {plural} holds the truth; the aim is {aim}"
        return [
            Figure("calibration error", error, "how far probabilities are from what happens"),
            Figure("coverage", f"{details['coverage']:.1%}", held),
            Figure(f"{plural} per set", size, "the fewer, the more a set tells"),
        ]

    @property
    def sought(self) -> int | None:
        """The one class or label that the user looks for, if there is one."""
        return self.queue.output if self.queue and self.queue.is_wanted else None

    def listed(self, answers: Answers) -> Ranking:
        if (output := self.sought) is None:
            outputs = answers.values.argmax(1) if answers.predicted.ndim > 1 else answers.predicted
            return Ranking("probability", answers.values[np.arange(len(outputs)), outputs], outputs)
        outputs = np.full(len(answers.values), output)
        return Ranking(f"probability of “{self.names[output]}”", answers.values[:, output], outputs)

    def _found(self, truth: Array, predicted: Array, what: str, among: str) -> Outcome:
        """From booleans for what is so, and for what is predicted."""
        cases, found = np.count_nonzero(truth), np.count_nonzero(truth & predicted)
        alarms, weakness = int(np.count_nonzero(predicted) - found), None
        if found < GOOD_RECALL * cases:
            weakness = f"It misses {cases - found:,} of the {cases:,} {what}."
        elif alarms > found:
            weakness = f"Of its {alarms + found:,} alarms, {alarms:,} are false."
        false = f"{alarms:,} false alarm" + "s" * (alarms != 1)
        summary = f"Finds {found:,} of {cases:,} {what} {among}, with {false}"
        return Outcome(summary, weakness)

    def format_value(self, value: float) -> str:
        return f"{value:.1%}"

    # The review queue

    def has(self, targets: Array, output: int) -> Array:
        """[n] which nodes have this class or label."""
        raise NotImplementedError

    def raw_score(self, means: Array, output: int) -> Array:
        """[n] what rises with its uncalibrated probability."""
        return means[:, output]

    def with_threshold(self, output: int, threshold: float) -> Self:
        """The target that predicts `output` just when its probability reaches `threshold`."""
        raise NotImplementedError

    def sample_weights(self, predictions: Predictions, validation: Examples) -> Array:
        """[n] weights that make the validation nodes a fair sample of the graph."""
        return np.ones(len(validation))

    def queue_columns(self, answers: Answers) -> tuple[Array, dict[str, Any]]:
        # An older model names no class, so it is the one that these nodes are least likely to have.
        output = self.queue.output if self.queue else int(answers.values.sum(0).argmin())
        order, keys = self._ranked(answers, output)
        probability = keys[order, 0]
        return order, {
            "probability": probability,
            "flagged": self.has(answers.predicted, output)[order],
            "expected_precision": (probability.cumsum() / np.arange(1, len(order) + 1)).round(6),
            "class": pa.repeat(self.names[output], len(order)),
        }

    @property
    def shortfall(self) -> str | None:
        return self.queue.shortfall if self.queue else None

    def _queued(
        self,
        predictions: Predictions,
        validation: Examples,
        params: CalibrateParams,
        counts: Array,
        usual: int | None = None,
    ) -> Self:
        """The calibrated target with its queue, and any threshold that is wanted for it."""
        if params.queue_class is None and usual is not None:
            output = usual
        else:
            output = ranking.class_of_interest(params.queue_class, self.names, counts)
        cut = ranking.ChosenThreshold(None)
        if params.wanted:
            if not len(validation):
                raise UserError(
                    f"calibrate.{params.wanted[0]} needs validation labels, and none is held out. "
                    "Set it to null, or label more nodes and set split.strategy to fractions."
                )
            truth = self.has(validation.targets, output)
            probability = self.answer(predictions, validation.nodes).values[:, output]
            weights = self.sample_weights(predictions, validation)
            cut = ranking.wanted_cut(truth, probability, weights, self.names[output], params)
        is_wanted = bool(usual is not None or params.wanted or params.queue_class is not None)
        is_cut = cut.threshold is not None
        queue = ranking.Queue(output, params.queue_sizes, is_cut, cut.shortfall, is_wanted)
        queued = replace(self, queue=queue)
        return queued if cut.threshold is None else queued.with_threshold(output, cut.threshold)

    def _ranked(self, answers: Answers, output: int) -> tuple[Array, Array]:
        """The order, and its keys [n, 2]: the probability as it is written, then the raw score."""
        probability = answers.values[:, output].astype(np.float64).round(6)
        keys = np.c_[probability, self.raw_score(answers.means, output)]
        return np.lexsort(-keys.T[::-1]), keys

    def _queue_details(self, targets: Array, answers: Answers) -> dict[str, Any]:
        if self.queue is None:
            return {}
        output = self.queue.output
        ranked = self._ranked(answers, output)
        found: dict[str, Any] = {"queue_class": self.names[output]}
        for k, shares in ranking.at_k(self.has(targets, output), *ranked, self.queue.sizes).items():
            found[f"precision_at_{k}"], found[f"recall_at_{k}"] = map(rounded, shares)
        return found | ({"threshold_note": self.shortfall} if self.shortfall else {})

    def _threshold_in_words(self, details: dict[str, Any], name: str) -> str:
        found = details["per_class"][name]
        return (
            f"{name!r} is predicted from a probability of {100 * found['threshold']:.3g}%: "
            f"precision {found['precision']:.1%}, recall {found['recall']:.1%}."
        )

    def _queue_in_words(self, details: dict[str, Any]) -> list[str]:
        if self.queue is None or not (self.queue.is_wanted or self.queue.sizes):
            return []
        name, rows = details["queue_class"], ranking.read_at_k(details)
        said = [f"{k:,}: {shares[0]:.0%} and {shares[1]:.0%}" for k, shares in rows.items()]
        said += [f"{k:,}: too few test nodes" for k in self.queue.sizes if k not in rows]
        lines = [f"Ranked for {name!r}, precision and recall at {'; at '.join(said)}."]
        if self.queue.cut and name != details.get("positive_class"):
            lines.append(self._threshold_in_words(details, name))
        return lines + ([f"Warning: {self.shortfall}"] if self.shortfall else [])

    def _with_counts(self, targets: Array) -> str:
        counts = zip(self.names, self.counts(targets), strict=True)
        return some([f"{name} ({count:,})" for name, count in counts])

    def _joined(self, members: Array, probabilities: Array) -> pa.Array:
        """Each row's members [n, W] as one cell, such as a|b, the likeliest first."""
        order = np.argsort(-probabilities, axis=1, kind="stable")
        members = np.take_along_axis(members, order, axis=1)
        offsets = np.r_[0, members.sum(1).cumsum()].astype(np.int32)
        lists = pa.ListArray.from_arrays(offsets, pa.array(self.names).take(order[members]))
        return pc.binary_join(lists, "|")

    def _probability_columns(self, probabilities: Array) -> dict[str, Array]:
        columns = zip(self.names, probabilities.T.round(6), strict=True)
        return {f"p_{name}": column for name, column in columns}

    def _per_class(
        self, table: dict[str, Array], reliability: Reliability, thresholds: list[float]
    ) -> dict[str, dict[str, float]]:
        table = table | {"expected": reliability.expected.sum(1).round(1)}
        return {
            name: {key: rounded(column[row]) for key, column in table.items()}
            | {"threshold": rounded(thresholds[row])}
            for row, name in enumerate(self.names)
        }
