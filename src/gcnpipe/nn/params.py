"""The `model` section of params.yaml."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta

from gcnpipe.core.errors import UserError
from gcnpipe.core.params import NonNegative, Rate, Section, Share

Kind = Literal["gcn", "gat", "sage", "gin", "cheb", "sgc", "appnp", "grand", "gcnii", "mlp"]
PROPAGATING = "appnp", "grand", "sgc"  # kinds that propagate a linear map's output over the graph
Depth = Annotated[int, Meta(ge=1, le=256)]
Width = Annotated[int, Meta(ge=1, le=16384)]


class ModelParams(Section, frozen=True):
    section: ClassVar[str] = "model"

    kind: Kind = "gcn"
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

    def __post_init__(self) -> None:
        if self.kind == "gat" and self.hidden % self.heads:
            raise UserError(
                f"model.hidden ({self.hidden}) is shared out between model.heads ({self.heads}). "
                "Make it a multiple of that."
            )
