"""Check that each layer computes what PyG's does, given the same weights."""

import numpy as np
import torch

from benchmarks import datasets
from benchmarks.pyg_support import nn
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.nn.batch import Batch
from gcnpipe.nn.blocks import Hop
from gcnpipe.nn.layers.appnp import APPNP, SGC
from gcnpipe.nn.layers.base import Layer
from gcnpipe.nn.layers.cheb import Cheb
from gcnpipe.nn.layers.gat import GAT
from gcnpipe.nn.layers.gcn import GCN
from gcnpipe.nn.layers.gcnii import GCNII
from gcnpipe.nn.layers.gin import GIN
from gcnpipe.nn.layers.linear import Linear
from gcnpipe.nn.layers.sage import SAGE
from gcnpipe.nn.params import ModelParams

WIDTH = 16
PARAMS = ModelParams(hidden=WIDTH, heads=4, order=3)
CHECKED = GCN, GAT, SAGE, GIN, Cheb, GCNII, Linear, APPNP, SGC


def twins(ours: Layer) -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    """PyG's layer, and our weights under its names."""
    match ours:
        case GCN():
            return nn.GCNConv(WIDTH, WIDTH), {"lin.weight": ours.weight.T, "bias": ours.bias}
        case SAGE():
            weights = {"lin_l.weight": ours.weight.T, "lin_r.weight": ours.root_weight.T}
            return nn.SAGEConv(WIDTH, WIDTH), weights | {"lin_l.bias": ours.bias}
        case GAT():
            weights = {"lin.weight": ours.weight.T, "bias": ours.bias}
            mine, theirs = ours.attention[None].unbind(3)
            return nn.GATConv(WIDTH, 4, 4), weights | {"att_dst": mine, "att_src": theirs}
        case GIN():
            weights = {"eps": torch.zeros(1)}
            for index, linear in enumerate((ours, ours.second)):
                weights[f"nn.lins.{index}.weight"] = linear.weight.T
                weights[f"nn.lins.{index}.bias"] = linear.bias
            return nn.GINConv(nn.MLP([WIDTH] * 3, norm=None)), weights
        case Cheb():
            weights = {f"lins.{k}.weight": weight.T for k, weight in enumerate(ours.weight)}
            return nn.ChebConv(WIDTH, WIDTH, 4), weights | {"bias": ours.bias}
        case GCNII():
            return nn.GCN2Conv(WIDTH, 0.1, theta=0.5, layer=2), {"weight1": ours.weight}
        case APPNP():  # and SGC
            stages = [(nn.Linear(WIDTH, WIDTH), "x -> x")]
            stages.append((nn.APPNP(ours.hops, ours.teleport), "x, edges -> x"))
            weights = {"module_0.weight": ours.weight.T, "module_0.bias": ours.bias}
            return nn.Sequential("x, edges", stages), weights
        case _:
            return nn.Linear(WIDTH, WIDTH), {"weight": ours.weight.T, "bias": ours.bias}


def main() -> None:
    inputs = datasets.choose("cora").problem(NormalizeParams()).inputs
    edges = torch.from_numpy(np.stack(inputs.adjacency.matrix.nonzero())).long()
    edges = edges[:, edges[0] != edges[1]]
    torch.manual_seed(0)
    h = torch.randn(inputs.adjacency.size, WIDTH)
    for kind in CHECKED:
        ours = kind(WIDTH, WIDTH, PARAMS, 2).requires_grad_(False)
        for weight in ours.parameters():
            weight.normal_(0, 0.3)
        theirs, weights = twins(ours)
        theirs.load_state_dict(weights)
        arguments = {Linear: [h], GCNII: [h, h, edges]}.get(kind, [h, edges])
        blocks = Batch.around(inputs, np.arange(len(h)), ours.hops).blocks
        expected = theirs(*arguments)
        torch.testing.assert_close(ours(h, Hop(blocks, h)), expected, atol=1e-4, rtol=1e-4)
    names = ", ".join(kind.__name__ for kind in CHECKED)
    print(f"With the same weights, these layers give PyG's outputs: {names}.\n")


if __name__ == "__main__":
    main()
