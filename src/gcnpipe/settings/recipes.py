"""Stored settings. A key that a recipe leaves out takes its default."""

from typing import Any, NamedTuple

from gcnpipe.core.errors import UserError, suggest
from gcnpipe.data.normalize import Scaling
from gcnpipe.models.params import MemberName


class Recipe(NamedTuple):
    about: str
    scaling: Scaling  # for bags of words; other features are never scaled by row
    model: dict[str, Any]
    train: dict[str, Any]
    members: tuple[MemberName, ...] = ()  # of a blend, beside the GNN


def _paper(about: str, dropout: float, model: dict[str, Any], **train: Any) -> Recipe:
    dropouts = {"dropout": dropout, "input_dropout": dropout, "node_dropout": 0}
    return Recipe(about, "sum", dropouts | model, _SUPERVISED | {"patience": 0} | train)


_GRAND = {"kind": "grand", "hops": 8, "input_dropout": 0.8, "node_dropout": 0}
_CONSISTENT = {"warmup": 100, "epochs": 600, "patience": 0, "runs": 10}
_RESIDUAL = {"residual": True, "norm": "batch", "layers": 4, "hidden": 64, "node_dropout": 0}
_DEEP = {"skip": 1, "norm": "batch", "input_dropout": 0, "node_dropout": 0}
_SUPERVISED = {"weight_decay": 5e-4, "consistency": 0, "patience": 100}
_BY_ROW: tuple[MemberName, ...] = "linear", "trees", "trees_without_labels"
_GENERAL = Recipe(
    "for any graph: a GCN with a path for each node's own features",
    "unit",
    {"hidden": 64, "skip": 0.5, "input_dropout": 0.5, "node_dropout": 0},
    _SUPERVISED | {"consistency": 1, "temperature": 0.5, "confidence": 0.6, "runs": 4},
)

RECIPES = {
    "default": Recipe("a two-layer GCN with node dropout and consistency training", "unit", {}, {}),
    "general": _GENERAL,
    "blend": _GENERAL._replace(
        about="what `init` starts from: that GCN, boosted trees and a linear model",
        members=_BY_ROW,
    ),
    "tabular": Recipe(
        "the same with a deeper GCN and one on the context, for many labels and measurements",
        "unit",
        _DEEP | {"layers": 6, "hidden": 32, "dropout": 0.2},
        _SUPERVISED | {"weight_decay": 0, "lr": 0.02, "epochs": 300, "patience": 60, "runs": 2},
        members=(*_BY_ROW, "gnn_on_context"),
    ),
    "graphs": Recipe(
        "for whole graphs: GIN with a pooling head, beside models of counted patterns",
        "none",
        _DEEP | {"kind": "gin", "skip": 0, "layers": 4, "hidden": 32, "dropout": 0.1},
        _SUPERVISED | {"weight_decay": 0, "lr": 0.005, "epochs": 100, "patience": 30},
        members=("linear", "trees", "forest"),
    ),
    "links": Recipe(
        "for links: one GCN layer with a dot product, beside trees on each pair's context",
        "unit",
        {"layers": 1, "hidden": 64, "dropout": 0.2, "input_dropout": 0.5, "node_dropout": 0},
        _SUPERVISED | {"weight_decay": 1e-5, "epochs": 20, "patience": 5},
        members=("trees",),
    ),
    "best": Recipe(
        "ten GRAND models, averaged; for few labels, when linked nodes tend to share a class",
        "unit",
        _GRAND | {"teleport": 0.25},
        _CONSISTENT | {"confidence": 0.6},
    ),
    "best-citeseer": Recipe(
        "the same, for a graph whose predictions stay less confident",
        "unit",
        _GRAND | {"teleport": 0.25},
        _CONSISTENT | {"confidence": 0.4},
    ),
    "residual": Recipe(
        "for many labels and rich features: residual GCN layers with batch norm",
        "unit",
        _RESIDUAL | {"input_dropout": 0.5},
        _SUPERVISED | {"weight_decay": 1e-4, "epochs": 300, "patience": 60},
    ),
    "best-chameleon": Recipe(
        "the same, for features that mislead more than they tell",
        "unit",
        _RESIDUAL | {"input_dropout": 0.9},
        _SUPERVISED | {"weight_decay": 1e-3, "epochs": 300, "patience": 0, "runs": 6},
    ),
    "deep": Recipe(
        "for many labels, and a class that follows from patterns several hops wide",
        "unit",
        _DEEP | {"layers": 12, "hidden": 32, "dropout": 0.1},
        _SUPERVISED | {"weight_decay": 0, "epochs": 900},
    ),
    "best-minesweeper": Recipe(
        "the same, wider, as `gcnpipe tune` found it for Minesweeper",
        "unit",
        _DEEP | {"layers": 11, "hidden": 64, "dropout": 0.2, "input_dropout": 0.1},
        _SUPERVISED | {"weight_decay": 0, "lr": 0.0058, "epochs": 900, "runs": 4},
    ),
    "mlp": Recipe(
        "features only, as in the baselines stage",
        "unit",
        {"kind": "mlp", "hidden": 64, "input_dropout": 0, "node_dropout": 0},
        _SUPERVISED | {"weight_decay": 1e-4, "epochs": 300},
    ),
    "kipf": _paper("GCN, as Kipf and Welling (2017) trained it", 0.5, {"hidden": 16}, epochs=200),
    "gat": _paper(
        "GAT (Veličković et al., 2018)",
        0.6,
        {"kind": "gat", "hidden": 64},
        lr=0.005,
        epochs=1000,
        patience=200,
    ),
    "sgc": _paper(
        "SGC (Wu et al., 2019)",
        0,
        {"kind": "sgc", "hops": 2},
        lr=0.2,
        weight_decay=2e-5,
        epochs=100,
    ),
    "appnp": _paper(
        "APPNP (Gasteiger et al., 2019)", 0.5, {"kind": "appnp", "hidden": 64}, epochs=500
    ),
    "gcnii": _paper(
        "GCNII, 64 layers deep (Chen et al., 2020)",
        0.6,
        {"kind": "gcnii", "layers": 64, "hidden": 64},
        layer_decay=0.01,
        epochs=1500,
        patience=200,
    ),
}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise UserError(f"there is no recipe called {name!r}. {suggest(name, RECIPES)}")
    return RECIPES[name]
