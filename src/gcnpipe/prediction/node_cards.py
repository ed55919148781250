"""The cards of nodes and of whole graphs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import Examples, Split
from gcnpipe.data.matrices import dense
from gcnpipe.data.neighbours import neighbours
from gcnpipe.data.normalize import Inputs
from gcnpipe.data.predictions import Predictions
from gcnpipe.prediction.cards import NEIGHBOURS, Card, Cards, measured_reasons, most_cards, worded
from gcnpipe.prediction.output import label_cells, part_cells, slices
from gcnpipe.tasks.target import Target
lazy from gcnpipe.prediction.predictor import Predictor

TELLING_FEATURES = 300


@dataclass(frozen=True)
class Delivered:
    """What data/predictions.csv is made from."""

    ids: pa.Array
    nodes: Array  # that are predicted for
    target: Target
    predictions: Predictions
    split: Split
    known: Examples

    def cards(self, inputs: Inputs, features: list[str], blend: Predictor | None) -> Cards:
        """`inputs` are of all the data. The reasons are measured if there is a `blend`."""
        target, is_known = self.target, np.isin(self.nodes, self.known.nodes)
        parts = slices(self.nodes, self.predictions)
        values = [target.listed(target.answer(self.predictions, some)).values for some in parts]
        order = np.lexsort((-np.concatenate(values), is_known))[: most_cards(target.width)]
        nodes = self.nodes[order]
        answers = target.answer(self.predictions, nodes)
        ranking, labels = target.listed(answers), self._labels(nodes)
        if blend and blend.trained.model.findings.get("columns"):
            reasons = self._of_blend(blend, nodes, ranking.outputs)
        else:
            blend = None
            reasons = _telling(inputs, features, nodes, answers.values, ranking.outputs)
        heading, confidence = target.confidence(answers, ranking)
        columns = (
            self.ids.take(nodes).to_pylist(),
            target.captions(answers),
            confidence,
            [
                f"{label} ({part})".removesuffix(" (none)") if label else ""
                for label, part in zip(
                    labels, part_cells(self.split, nodes).to_pylist(), strict=True
                )
            ],
            reasons,
            *self._neighbours(inputs, nodes),
        )
        rows = [Card(*cells) for cells in zip(*columns, strict=True)]
        unlabelled = int((~is_known).sum())
        return Cards(len(self.nodes), ranking.title, heading, unlabelled, bool(blend), rows)

    def _labels(self, nodes: Array) -> list[str | None]:
        cells = label_cells(self.target, self.known, nodes).to_pylist()
        return [self.target.format_value(c) if isinstance(c, float) else c for c in cells]

    def _neighbours(self, inputs: Inputs, nodes: Array) -> tuple[list[int], list[list[str]]]:
        """How many each has, and a few with what is known of them, the labelled ones first."""
        links, shown = neighbours(inputs.adjacency.matrix, nodes), []
        is_unlabelled = ~np.isin(np.arange(len(self.ids)), self.known.nodes)
        for others in np.split(links.indices, links.indptr[1:-1]):
            shown.append(others[is_unlabelled[others].argsort(kind="stable")[:NEIGHBOURS]])
        named = np.unique(np.concatenate(shown))
        judged = np.intersect1d(named[is_unlabelled[named]], self.nodes)
        guesses = self.target.captions(self.target.answer(self.predictions, judged))
        notes = {n: f" (predicted {g})" for n, g in zip(judged.tolist(), guesses, strict=True)}
        cells = zip(
            named.tolist(), self.ids.take(named).to_pylist(), self._labels(named), strict=True
        )
        texts = {
            n: name + (f" ({label})" if label else notes.get(n, "")) for n, name, label in cells
        }
        return np.diff(links.indptr).tolist(), [[texts[n] for n in row.tolist()] for row in shown]

    def _of_blend(self, blend: Predictor, nodes: Array, outputs: Array) -> list[list[str]]:
        trained, target, places = blend.trained, self.target, np.arange(len(nodes))
        assert trained.surroundings is not None
        context, rows = trained.surroundings.context, blend.context_rows(nodes)

        def of_members(rows: Array) -> Array:
            inputs = trained.inputs_with(rows)
            return trained.model.of_members(inputs, places, by_row=True).astype(np.float64)

        rest = self.predictions.outputs[0, nodes] - of_members(rows)
        return measured_reasons(
            rows,
            context.typical,
            context.names,
            list(trained.model.findings["columns"]),
            lambda rows: target.activate(rest + of_members(rows))[places, outputs],
            two_sided=target.width == 1,
        )


def _telling(
    inputs: Inputs, names: list[str], nodes: Array, values: Array, outputs: Array
) -> list[list[str]]:
    """Each node's features that most go with its prediction, over all these nodes."""
    features, values = inputs.features[nodes], values - values.mean(0)
    mean = features.mean(0)
    spread = np.sqrt(((features * features).mean(0) - mean**2).clip(1e-12))
    slopes = features.T @ values / spread[:, None]  # [F, W]
    kept = np.argsort(-abs(slopes).max(1), kind="stable")[:TELLING_FEATURES]
    unusual = ((dense(features[:, kept]) - mean[kept]) / spread[kept]).clip(-3, 3)
    effects = unusual * slopes[kept][:, outputs].T
    effects = abs(effects) if values.shape[1] == 1 else effects
    return worded(effects, unusual > 0, [names[column] for column in kept])
