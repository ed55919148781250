"""The `model` section of params.yaml."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from gcnpipe.core.params import NonNegative, Rate, Section, Share

Depth = Annotated[int, Meta(ge=1, le=256)]
Width = Annotated[int, Meta(ge=1, le=16384)]


class ModelParams(Section, frozen=True):
    section: ClassVar[str] = "model"

    kind: str = "gcn"  # a key of ARCHITECTURES
    layers: Depth = 2
    hidden: Width = 32
    dropout: Rate = 0.5
    input_dropout: Rate = 0.7
    node_dropout: Rate = 0.3
    skip: NonNegative = 0.0
    residual: bool = False
    jumping: bool = False
    norm: Literal["none", "batch", "layer"] = "none"
    heads: Width = 8
    order: Depth = 1
    hops: Depth = 10
    teleport: Share = 0.1
    identity: NonNegative = 0.5
