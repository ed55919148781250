"""What training found out about a blend, as the report tells it."""

from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from gcnpipe.core.files import read_json

TITLES = {
    "gnn": "GNN",
    "linear": "linear model",
    "votes": "neighbours' votes",
    "trees": "boosted trees",
    "trees_without_labels": "trees without label columns",
    "forest": "random forest",
    "gnn_on_context": "GNN on the context",
}


class MemberRow(NamedTuple):
    title: str
    score: float  # on validation, alone
    share: float  # of all the weights, which themselves need not sum to one


class BlendFindings(msgspec.Struct, frozen=True):
    weights: dict[str, float]
    metric: str
    validation: dict[str, float]
    columns: dict[str, float]  # the leading ones' shares of what the members relied on
    relations: dict[str, float]

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None if the model is a plain GNN."""
        stored = read_json(folder / "blend.json")
        return msgspec.convert(stored, cls) if len(stored["weights"]) > 1 else None

    @property
    def members(self) -> list[MemberRow]:
        """The heaviest first."""
        total = sum(self.weights.values())
        members = [
            MemberRow(TITLES.get(name, name), self.validation[name], weight / total)
            for name, weight in self.weights.items()
        ]
        return sorted(members, key=lambda member: -member.share)

    @property
    def led_by_gnn(self) -> bool:
        return self.weights["gnn"] == max(self.weights.values())
