"""The script that users of PyG write for Cora: 200 epochs of a two-layer GCN.

It starts from tensors on disk, as it would once PyG has cached its download.
"""

import sys

import torch
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.nn import GCNConv

x, edges, labels, train, validation, test = torch.load(sys.argv[1])
first, second = GCNConv(x.shape[1], 16), GCNConv(16, 7)
adam = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.01, weight_decay=5e-4)


def model(training: bool) -> torch.Tensor:
    h = first(dropout(x, 0.5, training), edges).relu()
    return second(dropout(h, 0.5, training), edges)


best = 0.0, 0.0
for _ in range(200):
    adam.zero_grad()
    cross_entropy(model(True)[train], labels[train]).backward()
    adam.step()
    with torch.no_grad():
        right = (model(False).argmax(1) == labels).float()
    best = max(best, (right[validation].mean().item(), right[test].mean().item()))
print(f"test accuracy {best[1]:.3f}")
