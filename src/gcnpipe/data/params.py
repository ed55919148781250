"""The `prepare` section of params.yaml: which column of the user's tables means what."""

import re
from typing import ClassVar, Literal

import msgspec

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.params import Section

Kind = Literal["number", "boolean", "category", "date", "text", "list", "time", "ignore"]
EdgeKind = Literal["number", "boolean", "category", "date", "type", "time", "split", "ignore"]
Content = Literal["numbers", "dates", "words", "lists", "one value", "nothing", "masks", "weights"]
Marker = str | int | float | bool

# A name that ends in ID may hold the nodes' own. One that has it anywhere is no measurement.
ENDS_IN_ID = re.compile(r"[\s_.:-](?i:id)$|[a-z]I[dD]$")
MENTIONS_ID = re.compile(rf"(?i:(^|[\W_])(id|uuid|guid)([\W_]|$))|{ENDS_IN_ID.pattern}")

LINKS = "links"  # the one task that reads no label
ACCEPT = "If that is intended, run `gcnpipe init . --accept`."

TABLE_NAME = re.compile(r"[^\W\d][\w-]{0,63}")  # serves as a DVC key and in a file's name


class TableParams(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """One of several tables; or, of the kind `keys`, a set of nodes that has no table."""

    kind: Literal["nodes", "edges", "keys"]
    id: str | None = None
    extends: str | None = None  # the node table that it adds columns to
    links: dict[str, str] | None = None  # column: the set whose IDs it holds. None finds them
    files: list[str] = []  # its keys in data.files, if other than its name
    header: bool = True
    columns: list[str] = []  # by which a later file is known as one of this table's

    @property
    def is_set(self) -> bool:
        return self.kind != "edges" and self.extends is None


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
    relation: str | None = None  # links: a table of edges, or COLUMN=VALUE
    directed: bool | None = None  # links
    edge_only_nodes: Literal["drop", "check", "add"] | None = None
    graph_id: dict[Literal["graphs", "nodes", "edges"], str] = {}  # noqa: RUF012
    tables: dict[str, TableParams] = {}  # noqa: RUF012 (the first is the one predicted for)
    link: list[str] = []  # noqa: RUF012 (as --link gives them; reading moves them into `tables`)
    columns: dict[str, Kind] = {}  # noqa: RUF012
    edge_columns: dict[str, EdgeKind] | None = None  # None guesses them all
    keep: list[str] = []  # noqa: RUF012
    text_model: str | None = None  # NAME, or NAME@REVISION once it is pinned
    date_order: Literal["day_first", "month_first"] | None = None
    encodings: dict[str, str] = {}  # noqa: RUF012 (by the keys of data.files)
    shape: dict[Content, list[str]] | None = None

    def __post_init__(self) -> None:
        for name in self.tables:
            _check_table(name, self.tables)
        if self.is_about_links and self.label:
            raise UserError("Links need no label. Leave out --label (prepare.label) or --task.")

    @property
    def is_about_links(self) -> bool:
        return self.task == LINKS

    @property
    def labels(self) -> list[str]:
        """The label columns that are named."""
        return [self.label] if isinstance(self.label, str) else self.label or []

    @property
    def recorded(self) -> bool:
        """Has `init` written down what the data held? If so, nothing more is guessed."""
        return self.shape is not None


def _check_table(name: str, tables: dict[str, TableParams]) -> None:
    table, key = tables[name], f"prepare.tables.{name}"
    sets = [other for other in tables if tables[other].is_set]
    if not TABLE_NAME.fullmatch(name):
        raise UserError(f"{name!r} cannot name a table. Use a letter, then letters, digits or _.")
    if table.kind == "keys" and table != TableParams("keys"):
        raise UserError(f"{key} is of the kind keys, which has no table. Leave only its kind.")
    if table.kind == "edges" and table.links is not None and len(table.links) != 2:
        raise UserError(
            f"{key}.links must name two columns: where an edge starts, and where it ends. "
            "For any other number, set its kind to nodes."
        )
    for column, target in (table.links or {}).items():
        if target not in sets:
            raise UserError(
                f"{key}.links.{column} cannot be {target!r}. {suggest(target, sets)} "
                f"For a set with no table, add `{target}: {{kind: keys}}` to prepare.tables."
            )
    if table.extends is not None:
        bases = [other for other in sets if tables[other].kind == "nodes" and tables[other].id]
        if table.kind != "nodes" or table.id is None:
            raise UserError(f"{key} extends another table, so it needs `kind: nodes` and an id.")
        if table.extends not in bases:
            raise UserError(
                f"{key}.extends must name a table of nodes that has an id, not "
                f"{table.extends!r}. {suggest(table.extends, bases)}"
            )


def fold(name: str) -> str:
    """A column's name without its case and spacing: 'Is Fraud' and 'is_fraud' are one name."""
    return re.sub(r"[\s_-]+", "", name).casefold()
