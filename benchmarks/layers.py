"""Check that each layer computes what PyG's does, given the same weights."""

import numpy as np
import torch
from torch_geometric import nn

from benchmarks import datasets
from gcnpipe.data.normalize import NormalizeParams
from gcnpipe.nn import layers
from gcnpipe.nn.batch import Batch, Hop
from gcnpipe.nn.params import ModelParams

WIDTH = 16
PARAMS = ModelParams(hidden=WIDTH, heads=4, order=3)


def twins(ours: layers.Layer) -> tuple[torch.nn.Module, dict[str, torch.Tensor]]:
    """PyG's layer, and our weights under its names."""
    match type(ours):
        case layers.GCN:
            return nn.GCNConv(WIDTH, WIDTH), {"lin.weight": ours.weight.T, "bias": ours.bias}
        case layers.SAGE:
            weights = {"lin_l.weight": ours.weight.T, "lin_r.weight": ours.own.T}
            return nn.SAGEConv(WIDTH, WIDTH), weights | {"lin_l.bias": ours.bias}
        case layers.GAT:
            weights = {"lin.weight": ours.weight.T, "bias": ours.bias}
            mine, theirs = ours.attention[None].unbind(3)
            return nn.GATConv(WIDTH, 4, 4), weights | {"att_dst": mine, "att_src": theirs}
        case layers.GIN:
            weights = {"eps": torch.zeros(1)}
            for index, linear in enumerate((ours, ours.second)):
                weights[f"nn.lins.{index}.weight"] = linear.weight.T
                weights[f"nn.lins.{index}.bias"] = linear.bias
            return nn.GINConv(nn.MLP([WIDTH] * 3, norm=None)), weights
        case layers.Cheb:
            weights = {f"lins.{k}.weight": weight.T for k, weight in enumerate(ours.weight)}
            return nn.ChebConv(WIDTH, WIDTH, 4), weights | {"bias": ours.bias}
        case layers.GCNII:
            return nn.GCN2Conv(WIDTH, 0.1, theta=0.5, layer=2), {"weight1": ours.weight}
        case layers.Linear:
            return nn.Linear(WIDTH, WIDTH), {"weight": ours.weight.T, "bias": ours.bias}
        case _:
            return nn.APPNP(1, ours.teleport), {}


def main() -> None:
    inputs = datasets.inputs_of("cora", NormalizeParams())
    edges = torch.from_numpy(np.stack(inputs.adjacency.matrix.nonzero())).long()
    edges = edges[:, edges[0] != edges[1]]
    torch.manual_seed(0)
    h = torch.randn(inputs.adjacency.size, WIDTH)
    kinds = {name: (layer, PARAMS) for name, layer in layers.LAYERS.items()}
    kinds |= {k: (layers.Propagate, PARAMS.replace(kind=k)) for k in ("appnp", "grand", "sgc")}
    for kind, params in kinds.values():
        ours = kind(WIDTH, WIDTH, params, 2).requires_grad_(False)
        for weight in ours.parameters():
            weight.normal_(0, 0.3)
        theirs, weights = twins(ours)
        theirs.load_state_dict(weights)
        arguments = {layers.Linear: [h], layers.GCNII: [h, h, edges]}.get(kind, [h, edges])
        blocks = Batch.around(inputs, np.arange(len(h)), ours.hops).blocks
        expected = theirs(*arguments)
        torch.testing.assert_close(ours(h, Hop(blocks, h, None)), expected, atol=1e-4, rtol=1e-4)
    print(f"With the same weights, these layers give PyG's outputs: {', '.join(kinds)}.\n")


if __name__ == "__main__":
    main()
