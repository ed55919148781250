"""The `prepare` section of params.yaml: which column of the user's tables means what."""

import re
from typing import ClassVar, Literal

from gcnpipe.core.params import Section

Kind = Literal["number", "boolean", "category", "date", "text", "list", "time", "ignore"]
EdgeKind = Literal["number", "boolean", "category", "date", "type", "time", "ignore"]
Content = Literal["numbers", "dates", "words", "lists", "one value", "nothing", "masks", "weights"]
Marker = str | int | float | bool

# A name that ends in ID may hold the nodes' own. One that has it anywhere is no measurement.
ENDS_IN_ID = re.compile(r"[\s_.:-](?i:id)$|[a-z]I[dD]$")
MENTIONS_ID = re.compile(rf"(?i:(^|[\W_])(id|uuid|guid)([\W_]|$))|{ENDS_IN_ID.pattern}")

ACCEPT = "If that is intended, run `gcnpipe init . --accept`."


class PrepareParams(Section, frozen=True):
    section: ClassVar[str] = "prepare"

    id: str | None = None
    label: str | list[str] | None = None
    task: str | None = None
    classes: list[Marker] = []  # noqa: RUF012 (msgspec copies empty defaults)
    unlabelled: list[Marker] = []  # noqa: RUF012
    split: str | None = None
    edge_from: str | None = None
    edge_to: str | None = None
    weight: str | bool | None = None  # false reads no weights
    edge_only_nodes: Literal["drop", "check", "add"] | None = None
    columns: dict[str, Kind] = {}  # noqa: RUF012
    edge_columns: dict[str, EdgeKind] | None = None  # None guesses them all
    keep: list[str] = []  # noqa: RUF012
    text_model: str | None = None  # NAME, or NAME@REVISION once it is pinned
    date_order: Literal["day_first", "month_first"] | None = None
    encodings: dict[str, str] = {}  # noqa: RUF012 (by the keys of data.files)
    shape: dict[Content, list[str]] | None = None

    @property
    def labels(self) -> list[str]:
        """The label columns that are named."""
        return [self.label] if isinstance(self.label, str) else self.label or []

    @property
    def recorded(self) -> bool:
        """Has `init` written down what the data held? If so, nothing more is guessed."""
        return self.shape is not None


def fold(name: str) -> str:
    """A column's name without its case and spacing: 'Is Fraud' and 'is_fraud' are one name."""
    return re.sub(r"[\s_-]+", "", name).casefold()
