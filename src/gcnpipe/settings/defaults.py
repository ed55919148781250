"""The settings that suit a graph, with no search. No choice reads a test label."""

from typing import Literal

from gcnpipe.data.arrays import Array
from gcnpipe.data.examples import PART_NAMES, Examples
from gcnpipe.data.matrices import Matrix, mostly_zeros
from gcnpipe.settings.recipes import RECIPES
from gcnpipe.settings.sections import Settings
from gcnpipe.tasks.target import Target

MANY_WORDS = 8  # values a node; with fewer, input dropout erases what a node is
SMALL_GRAPH = 50_000  # nodes; up to here an ensemble takes seconds


def auto_settings(
    features: Matrix, target: Target, train: Examples, validation: Examples
) -> Settings:
    """The `general` recipe, less the parts that would not help here."""
    start, nodes = Settings.parse({"normalize": {"features": scaling(features)}}), features.shape[0]
    chosen = start.following(RECIPES["general"]).as_dict()
    chosen["train"] |= target.auto_settings(train, validation)
    if not mostly_zeros(features) or features.size < MANY_WORDS * nodes:
        chosen["model"]["input_dropout"] = 0
    if nodes > SMALL_GRAPH:
        chosen["train"]["runs"] = 1
    return Settings.parse(chosen)


def auto_strategy(parts: Array | None, examples: Examples) -> Literal["given", "fractions"]:
    """For `split.strategy`: the data's own split, if it has labels to train and to test on."""
    present = [] if parts is None else parts[0, examples.nodes]
    usable = all(PART_NAMES.index(name) in present for name in ("train", "test"))
    return "given" if usable else "fractions"


def scaling(features: Matrix) -> Literal["unit", "none"]:
    """For `normalize.features`. A bag of words' length says little; a measurement's size does."""
    return "unit" if mostly_zeros(features) and features.min() >= 0 else "none"
