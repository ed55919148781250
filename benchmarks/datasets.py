"""The benchmarks' graphs: public ones from a folder, and seeded generated ones."""

import os
import tempfile
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from gcnpipe import steps
from gcnpipe.data.graph import Graph, LabelColumns
from gcnpipe.data.params import PrepareParams
from gcnpipe.inputs.linked.files import name_files
from gcnpipe.inputs.read import read_graph
from gcnpipe.inputs.sources.own import members
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.settings import Settings

FOLDER = Path(os.environ.get("GCNPIPE_GRAPHS", Path(__file__).parents[2] / "shared" / "data"))


def _tables(folder: str, nodes: str, edges: str, features: str = "") -> dict[str, str]:
    names = {"nodes": nodes, "edges": edges, "features": features}
    return {role: f"tables/{folder}/{name}" for role, name in names.items() if name}


REAL: dict[str, tuple[dict[str, str], PrepareParams]] = {
    "cora": ({"graph": "linqs/cora.tgz"}, PrepareParams()),
    "citeseer": ({"graph": "linqs/citeseer.zip"}, PrepareParams()),
    "planetoid/cora": ({"graph": "planetoid/ind.cora"}, PrepareParams()),
    "planetoid/citeseer": ({"graph": "planetoid/ind.citeseer"}, PrepareParams()),
    "photo": ({"graph": "npz/amazon_photo.npz"}, PrepareParams()),
    "coauthor_cs": ({"graph": "npz/coauthor_cs.npz"}, PrepareParams()),
    "cora_ml": ({"graph": "npz/cora_ml.npz"}, PrepareParams()),
    "polblogs": ({"graph": "npz/polblogs.npz"}, PrepareParams()),
    "minesweeper": ({"graph": "npz/minesweeper.npz"}, PrepareParams()),
    "tolokers": ({"graph": "npz/tolokers.npz"}, PrepareParams()),
    "chameleon": ({"graph": "npz/chameleon_filtered.npz"}, PrepareParams()),
    "arxivai": ({"graph": "arxivai"}, PrepareParams()),
    "facebook": (
        _tables("facebook", "facebook_target.csv", "facebook_edges.csv", "facebook.json"),
        PrepareParams(label="page_type"),
    ),
    "twitch": (
        _tables("twitch_engb", "ENGB_target.csv", "ENGB_edges.csv", "ENGB.json"),
        PrepareParams(label="mature", id="new_id"),
    ),
    "nba": (
        _tables("nba", "nba.csv", "nba_relationship.txt"),
        PrepareParams(label="SALARY").replace(unlabelled=["-1"]),
    ),
    "airports": (
        _tables("airports_usa", "labels-usa-airports.txt", "usa-airports.edgelist"),
        PrepareParams(label="label"),
    ),
    "m10": (_tables("citeseer_m10", "nodes.csv", "edges.csv"), PrepareParams()),
    "counties": (
        _tables("us_counties", "counties.csv", "borders.csv"),
        PrepareParams(label="margin"),
    ),
    "wiki": (
        _tables("wiki_chameleon", "chameleon_target.csv", "chameleon_edges.csv", "chameleon.json"),
        PrepareParams(),
    ),
}
REAL |= {
    name: (
        {role: f"multilabel/{name}/{role}.csv.gz" for role in ("nodes", "edges")},
        PrepareParams(),
    )
    for name in ("blogcatalog", "pcg", "humloc")
}
# Nodes, edges, features, classes: the sizes of ogbn-arxiv and ogbn-products, and a tenth of that.
GENERATED = {
    "169k": (169_343, 1_166_243, 128, 40),
    "240k": (244_903, 6_185_914, 100, 47),
    "2.4M": (2_449_029, 61_859_140, 100, 47),
}


def files_of(name: str) -> dict[str, Path]:
    return {role: FOLDER / path for role, path in REAL[name][0].items()}


def available(name: str) -> bool:
    return name in GENERATED or name == "cora" or all(map(members, files_of(name).values()))


@cache
def load(name: str) -> Graph:
    if name in GENERATED:
        return generate(*GENERATED[name])
    if name == "dblp":
        tables = [["author", "paper", "conf", "author_label"], ["paper_author", "paper_conf"]]
        files, named = name_files(*([FOLDER / f"linked/dblp/{t}.txt" for t in ts] for ts in tables))
        return read_graph(
            files, PrepareParams.parse({"tables": named, "label": "author_label.column2"})
        )
    if name == "3%":
        return rare_class(3000, 0.03)
    if name == "rare":
        files = {
            role: FOLDER.parent / f"cases/rare-class/{role}.csv" for role in ("nodes", "edges")
        }
        return read_graph(files, PrepareParams(label="label"))
    if name == "cora" and not FOLDER.is_dir():
        from gcnpipe.inputs.sources.download import download
        from gcnpipe.inputs.sources.params import DataParams

        with tempfile.TemporaryDirectory() as scratch:
            download(DataParams(), Path(scratch) / "cora")
            return read_graph({"graph": Path(scratch) / "cora"}, PrepareParams())
    return read_graph(files_of(name), REAL[name][1])


@lru_cache(maxsize=4)
def choose(name: str, **split: object) -> steps.Choices:
    """The graph prepared and split, with the settings that `init` would give it."""
    return steps.choose(load(name), **split)


def general_gcn(choices: steps.Choices) -> Settings:
    """Release 0.2.0's default: the `general` GCN alone, less the parts that would not help."""
    chosen, seen = choices.settings, (choices.split["train"], choices.split["validation"])
    if chosen.model.layers == RECIPES["general"].model.get("layers", 2):
        return chosen.blending([])
    general = chosen.following(RECIPES["general"])
    train = general.train.replace(**choices.prepared.task.target.auto_settings(*seen))
    return replace(general, model=general.model.replace(input_dropout=0), train=train)


def _graph(edges: np.ndarray, features: np.ndarray, labels: np.ndarray, names: list[str]) -> Graph:
    ids = pa.array(np.arange(len(labels))).cast(pa.string())
    columns = LabelColumns(pa.table({"label": pa.array(names).take(labels)}), "the generated graph")
    return Graph(ids, edges, columns, features=features)


def rare_class(nodes: int, share: float) -> Graph:
    """Two classes. Weak features and half of the edges hint at the rare one."""
    rng = np.random.default_rng(0)
    labels = (np.arange(nodes) < share * nodes).astype(np.int32)
    ends = rng.integers(nodes, size=(3 * nodes, 2), dtype=np.int32)
    for label in (0, 1):
        alike = (labels[ends[:, 0]] == label) & (rng.random(len(ends)) < 0.5)
        ends[alike, 1] = rng.choice(np.flatnonzero(labels == label), alike.sum())
    values = rng.normal(0.4 * labels[:, None], size=(nodes, 4)).astype(np.float32)
    return _graph(ends, values, labels, ["common", "rare"])


def generate(nodes: int, edges: int, features: int, classes: int, seed: int = 0) -> Graph:
    """Skewed degrees, a fifth of the edges inside a class, and features that hint at the class."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(nodes).astype(np.int32)  # so that node numbers say nothing
    labels = np.empty(nodes, np.int32)
    labels[order] = np.arange(nodes) % classes
    ends = np.empty((edges, 2), np.int32)
    for piece in np.array_split(ends, 1 + edges // 2**22):
        # Squaring a uniform draw gives degrees a tail that falls as k^-3.
        ranks = (rng.random(piece.shape) ** 2 * (nodes - classes)).astype(np.int32)
        alike = rng.random(len(piece)) < 0.2
        ranks[alike, 1] += (ranks[alike, 0] - ranks[alike, 1]) % classes
        piece[:] = order[ranks]
    values = rng.standard_normal((nodes, features), np.float32)
    values += 0.15 * rng.standard_normal((classes, features), np.float32)[labels]
    return _graph(ends, values, labels, [f"class {c:02}" for c in range(classes)])
