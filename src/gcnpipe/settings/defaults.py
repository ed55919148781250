"""The settings that suit a graph, with no search. No choice reads a test label."""

from dataclasses import replace
from typing import Literal

import numpy as np

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.matrices import Matrix, mostly_zeros
from gcnpipe.data.normalize import FEW_FEATURES
from gcnpipe.data.predicted_relation import PredictedRelation
from gcnpipe.models.params import MemberName
from gcnpipe.settings.recipes import RECIPES, Recipe
from gcnpipe.settings.settings import Settings
from gcnpipe.tasks.splits import Strategy
from gcnpipe.tasks.target import Target

MANY_WORDS = 8  # values a node; with fewer, input dropout erases what a node is
SMALL_GRAPH = 50_000  # nodes; up to here an ensemble takes seconds
LARGE_GRAPH = 500_000  # nodes; from here an epoch takes about a second
MANY_LABELS = 1000  # from here, a deep or wide GCN on measurements does not overfit
DEEP_EDGES = 200_000  # up to here it takes well under a minute
MANY_CLASSES = 200  # from here, a weight for each class and label column is too many to learn
LINK_EPOCHS = 3e6  # times edges: a few seconds
FEWEST_TO_SPLIT = 20  # labels; with fewer, a score says nothing and training needs them all

_UNVALIDATED = Recipe(
    "ten hops of propagation, which carry a handful of labels across the graph",
    "unit",
    {"kind": "appnp", "hidden": 64, "input_dropout": 0, "node_dropout": 0},
    {"weight_decay": 5e-4, "consistency": 0, "epochs": 150, "patience": 0},
)


def auto_settings(
    features: Matrix,
    edges: int,
    target: Target,
    train: Examples,
    validation: Examples,
    linked: bool = False,
) -> Settings:
    """A blend, less the parts that would not help here."""
    start, nodes = Settings.parse({"normalize": {"features": scaling(features)}}), features.shape[0]
    if not len(validation):
        chosen = start.following(_UNVALIDATED).as_dict()
        chosen["train"]["select"] = "loss"
        return Settings.parse(chosen)
    measured = features.shape[1] <= FEW_FEATURES and not linked
    tabular = measured and len(train) >= MANY_LABELS and nodes <= SMALL_GRAPH
    recipe = RECIPES["tabular" if tabular and edges <= DEEP_EDGES else "blend"]
    members = _members(len(train), target.width, tabular)
    if target.width > MANY_CLASSES and target.is_one_class:
        members = ["votes"]
    chosen = start.following(recipe).blending(members).as_dict()
    chosen["train"] |= target.auto_settings(train, validation)
    if not mostly_zeros(features) or features.size < MANY_WORDS * nodes:
        chosen["model"]["input_dropout"] = 0
    if nodes > SMALL_GRAPH:
        chosen["train"]["runs"] = 1
    if linked:  # it mixes all relations into one, and seldom leads the members that keep them apart
        epochs = 100 if nodes <= LARGE_GRAPH else 30
        chosen["train"] |= {"runs": 1, "epochs": epochs, "patience": 20, "consistency": 0}
    return Settings.parse(chosen)


def for_whole_graphs(chosen: Settings, graphs: int) -> Settings:
    """The same goal, with the recipe for many small graphs."""
    settings = chosen.following(RECIPES["graphs"]).blending(
        RECIPES["graphs"].members if chosen.blend.members else []
    )
    train = settings.train.replace(batch_size=int(np.clip(graphs // 32, 32, 256)))
    return replace(settings, train=train)


def for_links(features: Matrix, edges: int, relation: PredictedRelation) -> Settings:
    """The GNN's epochs go by the graph's size, as the trees lead it by far on a large one."""
    start = {"normalize": {"features": scaling(features), "directed": relation.directed}}
    chosen = Settings.parse(start | {"train": {"select": "roc_auc"}}).following(RECIPES["links"])
    epochs = int(np.clip(LINK_EPOCHS / (edges + 8 * features.shape[0]), 3, chosen.train.epochs))
    return replace(chosen, train=chosen.train.replace(epochs=epochs))


def _members(labels: int, outputs: int, tabular: bool) -> list[MemberName]:
    """Trees take time in proportion to the labels times the classes."""
    members: list[MemberName] = ["linear"]
    if outputs <= 10 or (outputs <= 100 and labels * outputs <= 1e6):
        members.append("trees")
    if outputs <= 2 or (outputs <= 20 and labels * outputs <= 40_000):
        members.append("trees_without_labels")
    if tabular:
        members.append("gnn_on_context")
    return members


def auto_strategy(parts: Array | None, examples: Examples, target: Target) -> Strategy:
    """For `split.strategy`: the data's own split, if it has labels to train and to test on."""
    present = [] if parts is None else parts[0, examples.nodes]
    usable = all(PART_NAMES.index(name) in present for name in ("train", "test"))
    if usable:
        return "given"
    sizes = np.bincount(target.strata(examples.targets))
    # A class needs three labels to have one in each part.
    return "fractions" if len(examples) >= FEWEST_TO_SPLIT and sizes.max() >= 3 else "none"


def scaling(features: Matrix) -> Literal["unit", "none"]:
    """For `normalize.features`. A bag of words' length says little; a measurement's size does."""
    return "unit" if mostly_zeros(features) and features.min() >= 0 else "none"
