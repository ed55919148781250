"""The `data` section: which graph the pipeline runs on."""

import re
from pathlib import Path
from typing import ClassVar

import msgspec

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.params import Section
from gcnpipe.sources.catalog import DATASETS, PLANETOID_PARTS

ROLES = ("nodes", "edges", "features", "graph")
# A Planetoid graph is eight files. The reader finds them from `graph`; DVC has to be told each.
PLANETOID_KEYS = {part.replace(".", "_"): part for part in PLANETOID_PARTS}


class DataParams(Section, frozen=True):
    section: ClassVar[str] = "data"

    source: str = "cora"
    sha256: str | None = None
    files: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            raise UserError("data.sha256 must be 64 hexadecimal digits, as sha256sum prints them.")
        for key in self.files:
            if key not in ROLES and key not in PLANETOID_KEYS:
                raise UserError(f"data.files.{key} is not an option. {suggest(key, ROLES)}")
        if self.source == "files":
            if not self.files:
                raise UserError("data.files is empty. Name your files there: {nodes: F, edges: F}")
            needed = with_companions(self.paths())
            if needed.keys() - self.files.keys():
                listed = ", ".join(f"{key}: {path}" for key, path in needed.items())
                raise UserError(f"DVC must know each Planetoid file. Set data.files: {{{listed}}}")
        elif self.files:
            raise UserError(f"data.files is set, so data.source must be files, not {self.source}.")
        elif is_url(self.source):
            if not self.sha256:
                raise UserError("data.source is a URL, so data.sha256 must give its checksum.")
        elif self.source not in DATASETS:
            raise UserError(
                f"data.source cannot be {self.source!r}. "
                f"{suggest(self.source, [*DATASETS, 'files'])} Your own paths go in data.files."
            )

    def paths(self) -> dict[str, Path]:
        """What the readers open."""
        if self.source != "files":
            return {"graph": layout.DOWNLOAD}
        return {role: Path(path) for role, path in self.files.items() if role in ROLES}


def is_url(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def with_companions(files: dict[str, Path]) -> dict[str, Path]:
    """`files`, with a Planetoid prefix or member spelt out as all eight files."""
    graph = files.get("graph", Path())
    if not (prefix := re.match(r"ind\.[^.]+", graph.name)) or graph.is_dir():
        return files
    parts = {key: graph.with_name(f"{prefix[0]}.{part}") for key, part in PLANETOID_KEYS.items()}
    return files | parts
