"""The `data` section: which graph the pipeline runs on."""

import re
from pathlib import Path
from typing import ClassVar

import msgspec

from gcnpipe.core import layout
from gcnpipe.core.errors import UserError, suggest
from gcnpipe.core.params import Section
from gcnpipe.data.params import TABLE_NAME
from gcnpipe.inputs.sources.catalog import DATASETS
from gcnpipe.inputs.sources.own import locate
from gcnpipe.inputs.sources.urls import holds_secret, is_url

ROLES = ("nodes", "edges", "features", "graph", "graphs", "folds")


class DataParams(Section, frozen=True):
    section: ClassVar[str] = "data"

    source: str = "cora"
    sha256: str | None = None
    files: dict[str, str] = msgspec.field(default_factory=dict)

    def __post_init__(self) -> None:
        if holds_secret(self.source):  # first, since other messages quote the source
            raise UserError(
                "data.source seems to hold a password or token, which DVC would copy into "
                "dvc.lock. Take it out of the URL. Put a login in ~/.netrc, or the whole URL in "
                "the environment variable GCNPIPE_MIRROR. Revoke it if it was ever committed."
            )
        if self.sha256 is not None and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            raise UserError("data.sha256 must be 64 hexadecimal digits, as sha256sum prints them.")
        for key in self.files:
            if not TABLE_NAME.fullmatch(key):
                raise UserError(
                    f"{key!r} cannot be a key of data.files. Use one of {', '.join(ROLES)}, or a "
                    "table's name: a letter, then letters, digits or _."
                )
        if self.source == "files":
            if not self.files:
                raise UserError("data.files is empty. Name your files there: {nodes: F, edges: F}")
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
        return {role: locate(name) for role, name in self.files.items()}
