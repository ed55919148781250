"""The `context` section of params.yaml."""

from typing import ClassVar, Literal, get_args

from gcnpipe.core.params import Section

Evidence = Literal["features", "edges", "structure", "labels"]
ALL_EVIDENCE: list[Evidence] = list(get_args(Evidence))


class ContextParams(Section, frozen=True):
    section: ClassVar[str] = "context"

    evidence: list[Evidence] = []  # noqa: RUF012 (msgspec copies empty defaults)
    positions: bool = True
