"""Small graphs of clinics and referrals, whose label shows in one kind of evidence only."""

import numpy as np
import pandas as pd

from gcnpipe import Graph

SIZE = 300
QUICK = {"epochs": 10, "runs": 1, "hidden": 8}  # for the GNN in a blend


def tables(evidence, size=SIZE, seed=0):
    """The nodes and the edges. Each node's own column is noise."""
    rng = np.random.default_rng(seed)
    rural = rng.permutation(size) % 2 == 1
    nodes = pd.DataFrame({"id": [f"c{n}" for n in range(size)], "beds": rng.normal(size=size)})
    nodes["part"] = np.array(["train", "train", "train", "validation", "test"])[np.arange(size) % 5]
    nodes["area"] = np.where(rural, "rural", "urban")
    ends = rng.integers(size, size=(8 * size, 2))
    columns = {}
    match evidence:
        case "known labels":
            ends = ends[np.equal(*rural[ends].T)]
        case "direction":
            ends = np.where(rural[ends[:, 1:]], ends[:, ::-1], ends)
        case "edge type":
            columns["channel"] = np.where(np.equal(*rural[ends].T), "fax", "portal")
        case "edge amount":
            columns["balance"] = rng.normal(40 * rural[ends].sum(1) - 40, 5)
    edges = pd.DataFrame(nodes["id"].to_numpy()[ends], columns=["from", "to"])
    return nodes, edges.assign(**columns)


def graph(nodes, edges):
    return Graph.from_frames(nodes, edges, label="area", split="part")
