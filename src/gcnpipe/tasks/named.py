"""What classes and labels have in common: each output has a name and a probability."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcnpipe.core.errors import some
from gcnpipe.data.arrays import Array
from gcnpipe.tasks.reliability import Reliability
from gcnpipe.tasks.target import Target, plain


class NamedTarget(Target, frozen=True, kw_only=True):
    names: list[str]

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

    def figures(self, details: dict[str, Any]) -> dict[str, str]:
        return {
            "calibration error": f"{details['calibration_error']:.1%}",
            f"coverage (aim {100 * self.coverage:g}%)": f"{details['coverage']:.1%}",
            f"{self.presentation.plural} per set": f"{details['mean_set_size']:.2f}",
        }

    def format_value(self, value: float) -> str:
        return f"{value:.1%}"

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
            name: {key: plain(column[row]) for key, column in table.items()}
            | {"threshold": plain(thresholds[row])}
            for row, name in enumerate(self.names)
        }
