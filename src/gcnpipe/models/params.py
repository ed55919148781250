"""The `blend` section of params.yaml."""

from typing import ClassVar, Literal

from gcnpipe.core.params import Section

MemberName = Literal["linear", "votes", "trees", "trees_without_labels", "forest", "gnn_on_context"]


class BlendParams(Section, frozen=True):
    section: ClassVar[str] = "blend"

    members: list[MemberName] = []  # noqa: RUF012 (beside the GNN; msgspec copies empty defaults)
