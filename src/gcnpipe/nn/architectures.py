"""Each `model.kind`, and the layers that it is made of. A new model is one more line here."""

from typing import NamedTuple

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.nn.layers.appnp import APPNP, SGC
from gcnpipe.nn.layers.base import Layer
from gcnpipe.nn.layers.cheb import Cheb
from gcnpipe.nn.layers.gat import GAT
from gcnpipe.nn.layers.gcn import GCN
from gcnpipe.nn.layers.gcnii import GCNII
from gcnpipe.nn.layers.gin import GIN
from gcnpipe.nn.layers.linear import Linear
from gcnpipe.nn.layers.sage import SAGE


class Architecture(NamedTuple):
    layer: type[Layer]  # stacked `model.layers` deep
    first: type[Layer] | None = None  # takes the first one's place
    last: type[Layer] | None = None  # takes the last one's place
    single: bool = False  # there is one layer, whatever `model.layers` says


ARCHITECTURES = {
    "gcn": Architecture(GCN),
    "gat": Architecture(GAT),
    "sage": Architecture(SAGE),
    "gin": Architecture(GIN),
    "cheb": Architecture(Cheb),
    "gcnii": Architecture(GCNII),
    "mlp": Architecture(Linear),
    "appnp": Architecture(Linear, last=APPNP),
    "grand": Architecture(Linear, first=APPNP),  # in the manner of Feng et al. (2020)
    "sgc": Architecture(SGC, single=True),
}


def find_architecture(kind: str) -> Architecture:
    if kind not in ARCHITECTURES:
        raise UserError(f"model.kind cannot be {kind!r}. {suggest(kind, ARCHITECTURES)}")
    return ARCHITECTURES[kind]
